#include "base/json.h"

#include <inttypes.h>

#include "base/text.h"

FILE *json_value(struct json *json, const char *key)
{
	const char *blank = json->is_spaced ? " " : "";
	if (json->needs_comma)
		fputc(',', json->file);
	fputs(json->space ? json->space : json->needs_comma ? blank : "", json->file);
	if (key)
		fprintf(json->file, "\"%s\":%s", key, blank);
	json->needs_comma = true;
	json->space = NULL;
	return json->file;
}

void json_escaped_key(struct json *json, const char *key)
{
	text_write_json(json_value(json, NULL), key);
	fputc(':', json->file);
	json->needs_comma = false;
}

void json_begin(struct json *json, const char *key, char bracket)
{
	fputc(bracket, json_value(json, key));
	json->needs_comma = false;
}

void json_end(struct json *json, char bracket)
{
	fputc(bracket, json->file);
	json->needs_comma = true;
	json->space = NULL;
}

void json_text(struct json *json, const char *key, const char *text)
{
	if (text)
		text_write_json(json_value(json, key), text);
	else
		fputs("null", json_value(json, key));
}

void json_integer(struct json *json, const char *key, int64_t number)
{
	fprintf(json_value(json, key), "%" PRId64, number);
}

void json_count(struct json *json, const char *key, uint64_t number)
{
	fprintf(json_value(json, key), "%" PRIu64, number);
}

void json_bool(struct json *json, const char *key, bool truth)
{
	fputs(truth ? "true" : "false", json_value(json, key));
}
