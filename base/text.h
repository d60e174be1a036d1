/* text.h: labels and numbers written so that they stay text, whatever they hold and whatever the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stdio.h>

#define TEXT_BLANKS " \t\r\n"

/* Control characters and bytes that are not UTF-8 become U+FFFD; a tab becomes a space. */
void text_write_plain(FILE *file, const char *text);

/* The number of characters that text_write_plain writes. */
size_t text_width(const char *text);

/* The same, on one line of Markdown that has no markup, link or mention. */
void text_write_markdown(FILE *file, const char *text);

/* A CSV field that no spreadsheet takes for a formula. */
void text_write_csv(FILE *file, const char *text);

/* A JSON string, which is also safe inside an HTML script element. */
void text_write_json(FILE *file, const char *text);

struct text_number {
	char text[32];
};

/* With a decimal point and up to 9 decimals. */
struct text_number text_decimal(double number, int decimals);

/* Copies the text up to `end` without the blanks around it. False if it does not fit. */
bool text_copy_trimmed(char *copy, size_t size, const char *text, const char *end);

/* `starts` ends with NULL. */
bool text_starts_with_any(const char *text, const char *const *starts);

/* Compares with a word of up to 15 letters, ignoring case and the blanks around the text. */
bool text_is_word(const char *text, const char *word);

#endif
