/* json.h: writes JSON as a stream.
 * Jansson would hold a whole document in memory, and the runtime, which writes JSON too, would depend on it. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/decimal.h"

/* Start with {file} or {file, .is_spaced = true}. */
struct json {
	FILE *file;
	bool is_spaced; /* a blank follows each comma and colon */
	bool needs_comma;
	const char *space; /* if set, what precedes the next value in place of that blank, such as "\n" */
};

/* In all of these, `key` is NULL in an array and at the top level. A key is written as it is, without escapes. */

/* Writes what comes before a value, and returns the file for the caller to write that value to. */
FILE *json_value(struct json *json, const char *key);

/* Any text as a key. Its value is then written with a NULL key. */
void json_escaped_key(struct json *json, const char *key);

/* `bracket` is '{' or '[' to begin, and '}' or ']' to end. */
void json_begin(struct json *json, const char *key, char bracket);
void json_end(struct json *json, char bracket);

/* NULL is null. */
void json_text(struct json *json, const char *key, const char *text);
void json_integer(struct json *json, const char *key, int64_t number);
void json_count(struct json *json, const char *key, uint64_t number);
void json_bool(struct json *json, const char *key, bool truth);

/* For millions of values, stdio is too slow. These write to memory that has room, and return the new end. What lies
 * before `end` is the document so far, or at least its last byte. Keys and words are written without escapes. */

DECIMAL_INLINE char *json_put_value(char *end, const char *key)
{
	*end = ',';
	end += end[-1] != '{' && end[-1] != '[';
	return key ? stpcpy(stpcpy(stpcpy(end, "\""), key), "\":") : end;
}

/* A member or element that was written earlier, or its start. */
DECIMAL_INLINE char *json_put_copy(char *end, const char *text, size_t length)
{
	return mempcpy(json_put_value(end, NULL), text, length);
}

/* An element that is an object starts a line. */
DECIMAL_INLINE char *json_put_object(char *end, const char *key)
{
	return stpcpy(json_put_value(end, key), key ? "{" : "\n{");
}

DECIMAL_INLINE char *json_put_object_end(char *end)
{
	return stpcpy(end, "}");
}

DECIMAL_INLINE char *json_put_word(char *end, const char *key, const char *word)
{
	return stpcpy(stpcpy(stpcpy(json_put_value(end, key), "\""), word), "\"");
}

DECIMAL_INLINE char *json_put_integer(char *end, const char *key, int64_t number)
{
	return decimal_signed(json_put_value(end, key), number);
}

DECIMAL_INLINE char *json_put_thousandths(char *end, const char *key, uint64_t number)
{
	char *point = decimal_unsigned(json_put_value(end, key), number / 1000);
	end = decimal_unsigned(point, 1000 + number % 1000);
	*point = '.';
	return end;
}

#endif
