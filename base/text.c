#include "base/text.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

enum { REPLACEMENT = 0xfffd };

/* Takes one character from the text. Anything that is not well-formed UTF-8 is one REPLACEMENT a byte. */
static uint32_t take_character(const char **text)
{
	static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)(*text)++;
	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return REPLACEMENT;

	int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t code = bytes[0] & (0x3fU >> more);
	for (int i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return REPLACEMENT;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return REPLACEMENT;
	*text += more;
	return code;
}

static bool is_control(uint32_t code)
{
	bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders_text;
}

enum escapes { ESCAPE_NOTHING, ESCAPE_QUOTES, ESCAPE_MARKDOWN };

static void write_printable(FILE *file, const char *text, enum escapes escapes)
{
	while (*text) {
		const char *start = text;
		uint32_t code = take_character(&text);
		if (code == '\t')
			fputc(' ', file);
		else if (code == REPLACEMENT || is_control(code))
			fputs("\xef\xbf\xbd", file);
		else if (code == '"' && escapes == ESCAPE_QUOTES)
			fputs("\"\"", file);
		else if (escapes == ESCAPE_MARKDOWN && strchr("@#", *start))
			fprintf(file, "%c&#8203;", *start);
		else if (escapes == ESCAPE_MARKDOWN && strchr("\\`*_[]<>|&~$", *start))
			fprintf(file, "\\%c", *start);
		else
			fwrite(start, 1, (size_t)(text - start), file);
	}
}

void text_write_plain(FILE *file, const char *text)
{
	write_printable(file, text, ESCAPE_NOTHING);
}

void text_write_markdown(FILE *file, const char *text)
{
	write_printable(file, text, ESCAPE_MARKDOWN);
}

size_t text_width(const char *text)
{
	size_t width = 0;
	for (; *text; width++)
		take_character(&text);
	return width;
}

void text_write_csv(FILE *file, const char *text)
{
	char first = text[strspn(text, " \t")];
	bool is_negative_number = text[0] == '-' && text[1] && !text[1 + strspn(text + 1, "0123456789")];
	const char *quote = strpbrk(text, "\",;") ? "\"" : "";
	fputs(quote, file);
	if (first && strchr("=+-@", first) && !is_negative_number)
		fputc('\'', file);
	write_printable(file, text, ESCAPE_QUOTES);
	fputs(quote, file);
}

void text_write_json(FILE *file, const char *text)
{
	const char *unwritten = text;
	fputc('"', file);
	while (*text) {
		const char *start = text;
		uint32_t code = take_character(&text);
		bool has_short_escape = code == '"' || code == '\\';
		if (!has_short_escape && code != '<' && code != REPLACEMENT && !is_control(code))
			continue;
		fwrite(unwritten, 1, (size_t)(start - unwritten), file);
		fprintf(file, has_short_escape ? "\\%c" : "\\u%04x", code);
		unwritten = text;
	}
	fputs(unwritten, file);
	fputc('"', file);
}

struct text_number text_decimal(double number, int decimals)
{
	struct text_number result;
	snprintf(result.text, sizeof result.text, number > -1e18 && number < 1e18 ? "%.*f" : "%.*e", decimals, number);

	/* The locale's decimal mark may be a comma, or several bytes. */
	char *mark = result.text + strspn(result.text, "-0123456789");
	size_t length = strcspn(mark, "0123456789e");
	if (length) {
		*mark = '.';
		memmove(mark + 1, mark + length, strlen(mark + length) + 1);
	}
	return result;
}

bool text_copy_trimmed(char *copy, size_t size, const char *text, const char *end)
{
	while (text < end && strchr(TEXT_BLANKS, *text))
		text++;
	while (end > text && strchr(TEXT_BLANKS, end[-1]))
		end--;
	if ((size_t)(end - text) >= size)
		return false;
	*(char *)mempcpy(copy, text, (size_t)(end - text)) = '\0';
	return true;
}

bool text_is_word(const char *text, const char *word)
{
	char trimmed[16];
	return text_copy_trimmed(trimmed, sizeof trimmed, text, text + strlen(text)) && strcasecmp(trimmed, word) == 0;
}

bool text_starts_with_any(const char *text, const char *const *starts)
{
	for (; *starts; starts++)
		if (strncmp(text, *starts, strlen(*starts)) == 0)
			return true;
	return false;
}
