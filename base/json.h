/* json.h: writes JSON as a stream.
 * Jansson would hold a whole document in memory, and the runtime, which writes JSON too, would depend on it. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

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

/* `bracket` is '{' or '[' to begin, and '}' or ']' to end. */
void json_begin(struct json *json, const char *key, char bracket);
void json_end(struct json *json, char bracket);

/* NULL is null. */
void json_text(struct json *json, const char *key, const char *text);
void json_integer(struct json *json, const char *key, int64_t number);
void json_count(struct json *json, const char *key, uint64_t number);
void json_bool(struct json *json, const char *key, bool truth);

#endif
