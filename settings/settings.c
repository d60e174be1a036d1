#include "settings/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

#define PREFIX "TRACECC_"

static const char *const wrapper_variables[] = {PREFIX "FLAGS", PREFIX "CC", PREFIX "CXX", PREFIX "FC", PREFIX "MPI"};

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

static bool parse_choice(const char *choices, const char *text, unsigned *result)
{
	text += strspn(text, TEXT_BLANKS);
	size_t length = strcspn(text, TEXT_BLANKS);
	int index = text[length + strspn(text + length, TEXT_BLANKS)] ? -1 : find_choice(choices, text, length);
	*result = index < 0 ? *result : (unsigned)index;
	return index >= 0;
}

static bool parse_switch(const char *text, bool *result)
{
	unsigned index = *result;
	bool understood = parse_choice("0,1,off,on,no,yes,false,true", text, &index);
	*result = index % 2;
	return understood;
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

#define PARSER(NAME, type, call, forms)                                                        \
	static const char forms_of_##NAME[] = forms;                                           \
	static bool parse_##NAME(const struct setting *setting, const char *text, void *place) \
	{                                                                                      \
		setting_##NAME *field = place;                                                 \
		return (void)setting, call;                                                    \
	}
SETTING_TYPES(PARSER)

const struct setting settings_table[] = {
#define SETTING(name, field, type, ...) \
	{PREFIX #name, parse_##type, forms_of_##type, offsetof(struct settings, field), __VA_ARGS__},
#include "settings/settings.def"
	{0}};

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
		void *field = (char *)settings + setting->offset;
		setting->parse(setting, setting->initial, field);
		const char *text = getenv(setting->name);
		if (!text || !text[strspn(text, TEXT_BLANKS)] || setting->parse(setting, text, field) || !complain)
			continue;
		char message[640];
		snprintf(message, sizeof message, "%s=%.100s is not understood: it takes %s%s. Using the default, %s.",
		         setting->name, text, setting->forms, setting->choices ?: "", setting->shown_default);
		complain(message);
	}

	for (char **variable = environ; complain && variable && *variable; variable++) {
		if (strncmp(*variable, PREFIX, strlen(PREFIX)) != 0)
			continue;
		char name[LONGEST_NAME + 1];
		snprintf(name, sizeof name, "%.*s", (int)strcspn(*variable, "="), *variable);
		check_name(name, complain);
	}
}
