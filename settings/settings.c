#include "settings/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

#define PREFIX "TRACECC_"

const struct setting settings_table[] = {
#define SETTING(name, field, type, ...) {PREFIX #name, SETTING_##type, offsetof(struct settings, field), __VA_ARGS__},
#include "settings/settings.def"
#undef SETTING
	{0}};

static const char *const wrapper_variables[] = {PREFIX "FLAGS", PREFIX "CC", PREFIX "CXX", PREFIX "FC"};

/* Returns the index of a word in a list separated by commas, or -1. */
static int find_choice(const char *choices, const char *word, size_t length)
{
	for (int index = 0; *choices; index++) {
		size_t choice = strcspn(choices, ",");
		if (choice == length && strncasecmp(choices, word, length) == 0)
			return index;
		choices += choice + (choices[choice] == ',');
	}
	return -1;
}

static int parse_choice(const char *choices, const char *text)
{
	text += strspn(text, TEXT_BLANKS);
	size_t length = strcspn(text, TEXT_BLANKS);
	return text[length + strspn(text + length, TEXT_BLANKS)] ? -1 : find_choice(choices, text, length);
}

static bool parse_set(const char *choices, const char *text, unsigned *result)
{
	text += strspn(text, "," TEXT_BLANKS);
	unsigned set = *text == '+' || *text == '-' ? *result : 0;
	while (*text) {
		bool remove = *text == '-';
		text += remove || *text == '+';
		size_t length = strcspn(text, "," TEXT_BLANKS);
		int index = find_choice(choices, text, length);
		if (index < 0)
			return false;
		set = remove ? set & ~(1U << index) : set | 1U << index;
		text += length + strspn(text + length, "," TEXT_BLANKS);
	}
	*result = set;
	return true;
}

/* A job script with CRLF line ends leaves a carriage return at the end of each value. */
static bool parse_text(const char *text, char *result)
{
	size_t length = strlen(text);
	length -= length && text[length - 1] == '\r';
	if (length >= sizeof(setting_TEXT))
		return false;
	memcpy(result, text, length);
	result[length] = '\0';
	return true;
}

static bool parse(const struct setting *setting, const char *text, struct settings *settings)
{
	void *field = (char *)settings + setting->offset;
	int index;

	switch (setting->type) {
	case SETTING_TEXT:
		return parse_text(text, field);
	case SETTING_SWITCH:
		if ((index = parse_choice("0,1,off,on,no,yes,false,true", text)) >= 0)
			*(setting_SWITCH *)field = index % 2;
		return index >= 0;
	case SETTING_CHOICE:
		if ((index = parse_choice(setting->choices, text)) >= 0)
			*(setting_CHOICE *)field = (unsigned)index;
		return index >= 0;
	case SETTING_SET:
		return parse_set(setting->choices, text, field);
	case SETTING_SIZE:
		return units_parse_size(text, field);
	case SETTING_RANKS:
		return ranges_parse_ranks(text, field);
	case SETTING_WINDOW:
		return recording_window_parse(text, field);
	case SETTING_DEPTH:
		return sampling_parse_depth(text, field);
	case SETTING_SAMPLING:
		return sampling_parse(text, field);
	case SETTING_TIME:
		return units_parse_time(text, field);
	}
	return false;
}

void setting_forms(const struct setting *setting, char *text, size_t size)
{
	static const char *const forms[] = {
		[SETTING_TEXT] = "text of up to 4095 bytes",
		[SETTING_SWITCH] = "1 or 0 (also on, off, yes, no, true, false)",
		[SETTING_CHOICE] = "one of ",
		[SETTING_SET] = "a list, or changes with + and -, of ",
		[SETTING_SIZE] = UNITS_SIZE_FORMS,
		[SETTING_RANKS] = RANKS_FORMS,
		[SETTING_WINDOW] = WINDOW_FORMS,
		[SETTING_DEPTH] = DEPTH_FORMS,
		[SETTING_SAMPLING] = SAMPLING_FORMS,
		[SETTING_TIME] = UNITS_TIME_FORMS,
	};
	snprintf(text, size, "%s%s", forms[setting->type], setting->choices ? setting->choices : "");
}

enum { LONGEST_NAME = 63 };

static size_t edit_distance(const char *a, const char *b)
{
	size_t row[LONGEST_NAME + 1], length = strlen(b);
	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= length; j++) {
			size_t replace = diagonal + (*a != b[j - 1]),
			       skip = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
			diagonal = row[j];
			row[j] = replace < skip ? replace : skip;
		}
	}
	return row[length];
}

static void check_name(const char *name, void (*complain)(const char *message))
{
	for (size_t i = 0; i < sizeof wrapper_variables / sizeof *wrapper_variables; i++)
		if (strcmp(name, wrapper_variables[i]) == 0)
			return;

	const struct setting *nearest = settings_table;
	for (const struct setting *setting = settings_table; setting->name; setting++)
		if (edit_distance(setting->name, name) < edit_distance(nearest->name, name))
			nearest = setting;

	/* Sites set variables such as TRACECC_ROOT, so only a near miss is taken for a mistake. */
	size_t distance = edit_distance(nearest->name, name);
	if (distance > 0 && distance <= 2) {
		char message[256];
		snprintf(message, sizeof message, "%s is not a setting; did you mean %s?", name, nearest->name);
		complain(message);
	}
}

void settings_read(struct settings *settings, void (*complain)(const char *message))
{
	for (const struct setting *setting = settings_table; setting->name; setting++) {
		parse(setting, setting->initial, settings);
		const char *text = getenv(setting->name);
		if (!text || !text[strspn(text, TEXT_BLANKS)] || parse(setting, text, settings))
			continue;
		char forms[256], message[640];
		setting_forms(setting, forms, sizeof forms);
		snprintf(message, sizeof message, "%s=%.100s is not understood: it takes %s. Using the default, %s.",
		         setting->name, text, forms, setting->shown_default);
		complain(message);
	}

	for (char **variable = environ; variable && *variable; variable++) {
		if (strncmp(*variable, PREFIX, strlen(PREFIX)) != 0)
			continue;
		char name[LONGEST_NAME + 1];
		snprintf(name, sizeof name, "%.*s", (int)strcspn(*variable, "="), *variable);
		check_name(name, complain);
	}
}
