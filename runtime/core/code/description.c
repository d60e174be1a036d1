#include "runtime/core/code/description.h"

#include <stdio.h>
#include <string.h>

struct description_span {
	const char *text;
	size_t length;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool starts_with(struct description_span span, const char *prefix)
{
	return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

static struct description_span after(struct description_span span, size_t count)
{
	return (struct description_span){span.text + count, span.length - count};
}

static bool starts_field(struct description_span span)
{
	static const char *const keys[] = {
		"*regionType=",   "*sscl=",         "*escl=",        "*userRegionName=", "*userGroupName=",
		"*criticalName=", "*functionName=", "*numSections=", "*scheduleType="};
	for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
		if (starts_with(span, keys[i]))
			return true;
	if (!starts_with(span, "*has"))
		return false;
	size_t end = strlen("*has");
	while (end < span.length && (span.text[end] | 0x20) >= 'a' && (span.text[end] | 0x20) <= 'z')
		end++;
	return starts_with(after(span, end), "=");
}

static void copy(char *to, size_t size, struct description_span span)
{
	size_t length = span.length < size ? span.length : size - 1;
	memcpy(to, span.text, length);
	to[length] = '\0';
}

/* Cuts ":NUMBER" off the end. */
static bool cut_number(struct description_span *span, uint32_t *number)
{
	size_t start = span->length;
	while (start && is_digit(span->text[start - 1]))
		start--;
	if (!start || start == span->length || span->text[start - 1] != ':')
		return false;
	*number = 0;
	for (size_t i = start; i < span->length; i++)
		*number = *number * 10 + (uint32_t)(span->text[i] - '0');
	span->length = start - 1;
	return true;
}

static const char *parse_field(struct region_description *description, struct description_span field)
{
	struct description_span value =
		after(field, (size_t)((const char *)memchr(field.text, '=', field.length) - field.text) + 1);
	if (starts_with(field, "*regionType=")) {
		copy(description->type, sizeof description->type, value);
	} else if (starts_with(field, "*sscl=")) {
		uint32_t last_line;
		if (!cut_number(&value, &last_line) || !cut_number(&value, &description->line))
			return "its sscl is not FILE:LINE:LINE";
		copy(description->file, sizeof description->file, value);
	} else if (starts_with(field, "*criticalName=")) {
		copy(description->critical_name, sizeof description->critical_name, value);
	} else if (starts_with(field, "*userRegionName=") ||
	           (starts_with(field, "*functionName=") && !*description->name)) {
		copy(description->name, sizeof description->name, value);
	}
	return NULL;
}

/* A value ends only at the next key, so it may hold any character. */
static const char *parse_fields(struct region_description *description, struct description_span rest)
{
	if (!starts_field(rest))
		return "it has no field that is known";
	if (rest.length < 2 || memcmp(rest.text + rest.length - 2, "**", 2) != 0)
		return "it does not end in **";
	rest.length -= 2;
	while (rest.length) {
		size_t length = 1;
		while (length < rest.length && (rest.text[length] != '*' || !starts_field(after(rest, length))))
			length++;
		const char *fault = parse_field(description, (struct description_span){rest.text, length});
		if (fault)
			return fault;
		rest = after(rest, length);
	}
	return *description->type ? NULL : "it has no regionType";
}

const char *description_parse(struct region_description *description, const char *text, size_t length)
{
	struct description_span all = {text ? text : "", text ? strnlen(text, length) : 0};
	while (all.length && all.text[all.length - 1] == ' ')
		all.length--;
	size_t digits = 0;
	while (digits < all.length && is_digit(all.text[digits]))
		digits++;

	/* The leading length is often wrong, so it serves only to recognise OPARI2's form. */
	struct description_span fields = after(all, digits);
	bool described =
		starts_field(fields) || (digits && starts_with(fields, "*") && memchr(fields.text, '=', fields.length));
	description->type[0] = description->name[0] = description->critical_name[0] = description->file[0] = '\0';
	description->line = 0;
	const char *fault = described ? parse_fields(description, fields) : all.length ? NULL : "it is empty";
	if (fault || !described) {
		description->type[0] = description->file[0] = '\0';
		description->line = 0;
		if (!*description->name)
			copy(description->name, sizeof description->name, all);
	}
	return fault;
}
