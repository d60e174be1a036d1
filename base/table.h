/* table.h: a table that is filled once and written as text, CSV, JSON or Markdown. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN };

/* How a number is shown as text. CSV and JSON have plain nanoseconds, bytes, bytes a second and fractions.
 * A change is a time or a fraction with its sign. */
enum column_unit { UNIT_NONE, UNIT_TIME, UNIT_SIZE, UNIT_RATE, UNIT_FRACTION, UNIT_TIME_CHANGE, UNIT_CHANGE };

struct column {
	const char *key;     /* in CSV and JSON; NULL leaves the column out of them */
	const char *heading; /* in text; NULL, or no filled cell, leaves the column out of text */
	enum column_unit unit;
};

struct table {
	const struct column *columns;
	size_t width;
	struct table_cell *cells;
	size_t count, capacity;
	bool failed; /* memory ran out, and the later rows are missing */
};

enum { TABLE_MAX_WIDTH = 48 };
#define TABLE_OF(array) ((struct table){.columns = (array), .width = sizeof(array) / sizeof *(array)})

/* Each adds the next cell, row by row. NULL and NAN make an empty cell. Text is copied. */
void table_text(struct table *table, const char *text);
void table_integer(struct table *table, int64_t number);
void table_count(struct table *table, uint64_t number);
void table_real(struct table *table, double number);

static inline void table_count_if(struct table *table, bool present, uint64_t number)
{
	if (present)
		table_count(table, number);
	else
		table_text(table, NULL);
}

size_t table_height(const struct table *table);

/* What a row has in the column with that key; NULL and NAN if it has no such thing. */
const char *table_get_text(const struct table *table, size_t row, const char *key);
double table_get_number(const struct table *table, size_t row, const char *key);

/* JSON is a list with one object a row, and no newline after it. */
void table_write(const struct table *table, enum format format, FILE *file);

/* As text, with a line for each column and a column for each row. */
void table_write_sideways(const struct table *table, FILE *file);

/* The members of one row's JSON object, without the braces. */
void table_write_members(const struct table *table, size_t row, FILE *file);

void table_clear(struct table *table);

#endif
