#include "base/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

/* A longer text overruns its column rather than widen every row. */
enum { WIDEST_COLUMN = 60 };

struct table_cell {
	enum { CELL_EMPTY, CELL_TEXT, CELL_INTEGER, CELL_REAL } kind;
	union {
		char *text;
		int64_t integer;
		double real;
	};
};

static bool add(struct table *table, struct table_cell cell)
{
	if (table->failed || !array_reserve(NULL, &table->cells, &table->capacity, table->count + 1, sizeof cell)) {
		table->failed = true;
		return false;
	}
	table->cells[table->count++] = cell;
	return true;
}

void table_text(struct table *table, const char *text)
{
	char *copy = text ? strdup(text) : NULL;
	table->failed |= text && !copy;
	if (!add(table, (struct table_cell){.kind = copy ? CELL_TEXT : CELL_EMPTY, .text = copy}))
		free(copy);
}

void table_integer(struct table *table, int64_t number)
{
	add(table, (struct table_cell){.kind = CELL_INTEGER, .integer = number});
}

void table_count(struct table *table, uint64_t number)
{
	table_integer(table, number > INT64_MAX ? INT64_MAX : (int64_t)number);
}

void table_real(struct table *table, double number)
{
	add(table, (struct table_cell){.kind = isfinite(number) ? CELL_REAL : CELL_EMPTY, .real = number});
}

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		if (table->cells[i].kind == CELL_TEXT)
			free(table->cells[i].text);
	free(table->cells);
	*table = (struct table){.columns = table->columns, .width = table->width};
}

size_t table_height(const struct table *table)
{
	return table->width ? table->count / table->width : 0;
}

static const struct table_cell *cell_at(const struct table *table, size_t row, size_t column)
{
	return &table->cells[row * table->width + column];
}

static struct table_cell find_cell(const struct table *table, size_t row, const char *key)
{
	for (size_t column = 0; row < table_height(table) && column < table->width; column++)
		if (table->columns[column].key && strcmp(table->columns[column].key, key) == 0)
			return *cell_at(table, row, column);
	return (struct table_cell){.kind = CELL_EMPTY};
}

const char *table_get_text(const struct table *table, size_t row, const char *key)
{
	struct table_cell cell = find_cell(table, row, key);
	return cell.kind == CELL_TEXT ? cell.text : NULL;
}

double table_get_number(const struct table *table, size_t row, const char *key)
{
	struct table_cell cell = find_cell(table, row, key);
	return cell.kind == CELL_REAL ? cell.real : cell.kind == CELL_INTEGER ? (double)cell.integer : NAN;
}

/* A cell as people read it. A number's text is kept in `buffer`. */
static const char *show(const struct table *table, size_t row, size_t column, struct text_number *buffer)
{
	const struct table_cell *cell = cell_at(table, row, column);
	if (cell->kind == CELL_EMPTY)
		return "";
	if (cell->kind == CELL_TEXT)
		return cell->text;

	enum column_unit unit = table->columns[column].unit;
	double number = cell->kind == CELL_REAL ? cell->real : (double)cell->integer;
	uint64_t amount = number > 0 && number < 0x1p63 ? (uint64_t)(number + 0.5) : 0;
	if (unit == UNIT_TIME)
		*buffer = units_time(amount);
	else if (unit == UNIT_SIZE || unit == UNIT_RATE)
		snprintf(buffer->text, sizeof buffer->text, "%.20s%s", units_size(amount).text,
		         unit == UNIT_RATE ? "/s" : "");
	else if (unit == UNIT_TIME_CHANGE)
		snprintf(buffer->text, sizeof buffer->text, "%c%.30s", number < 0 ? '-' : '+',
		         units_time(number < 0 && number > -0x1p63 ? (uint64_t)(0.5 - number) : amount).text);
	else if (unit == UNIT_FRACTION || unit == UNIT_CHANGE)
		snprintf(buffer->text, sizeof buffer->text, "%s%.29s%%", unit == UNIT_CHANGE && number >= 0 ? "+" : "",
		         text_decimal(100 * number, 1).text);
	else if (cell->kind == CELL_REAL)
		*buffer = text_decimal(number, 2);
	else
		snprintf(buffer->text, sizeof buffer->text, "%" PRId64, cell->integer);
	return buffer->text;
}

/* The first cell with something in it, or NULL if the column is not shown as text. */
static const struct table_cell *first_shown(const struct table *table, size_t column)
{
	for (size_t row = 0; table->columns[column].heading && row < table_height(table); row++)
		if (cell_at(table, row, column)->kind != CELL_EMPTY)
			return cell_at(table, row, column);
	return NULL;
}

static size_t widen(size_t width, const char *text)
{
	size_t needed = text_width(text);
	return needed > width && needed <= WIDEST_COLUMN ? needed : width;
}

/* Blanks are only counted until some text follows them, so that no line ends in blanks. */
static void write_aligned(FILE *file, const char *text, size_t width, bool left, size_t *blanks)
{
	size_t used = text_width(text), padding = width > used ? width - used : 0;
	*blanks += left ? 0 : padding;
	if (*text) {
		fprintf(file, "%*s", (int)*blanks, "");
		text_write_plain(file, text);
		*blanks = 0;
	}
	*blanks += (left ? padding : 0) + 2;
}

static void write_text(const struct table *table, FILE *file)
{
	const struct table_cell *first[TABLE_MAX_WIDTH];
	size_t widths[TABLE_MAX_WIDTH];
	struct text_number buffer;

	for (size_t column = 0; column < table->width; column++) {
		first[column] = first_shown(table, column);
		widths[column] = first[column] ? text_width(table->columns[column].heading) : 0;
		for (size_t row = 0; first[column] && row < table_height(table); row++)
			widths[column] = widen(widths[column], show(table, row, column, &buffer));
	}
	for (size_t line = 0; table_height(table) && line <= table_height(table); line++) {
		size_t blanks = 0;
		for (size_t column = 0; column < table->width; column++)
			if (first[column])
				write_aligned(file,
				              line ? show(table, line - 1, column, &buffer)
				                   : table->columns[column].heading,
				              widths[column], first[column]->kind == CELL_TEXT, &blanks);
		fputc('\n', file);
	}
}

static void write_markdown(const struct table *table, FILE *file)
{
	const struct table_cell *first[TABLE_MAX_WIDTH];
	struct text_number buffer;
	for (size_t column = 0; column < table->width; column++)
		first[column] = first_shown(table, column);
	for (size_t line = 0; table_height(table) && line < table_height(table) + 2; line++) {
		for (size_t column = 0; column < table->width; column++) {
			if (!first[column])
				continue;
			fputs("| ", file);
			if (line == 1)
				fputs(first[column]->kind == CELL_TEXT ? "---" : "--:", file);
			else
				text_write_markdown(file, line ? show(table, line - 2, column, &buffer)
				                               : table->columns[column].heading);
			fputc(' ', file);
		}
		fputs("|\n", file);
	}
}

void table_write_sideways(const struct table *table, FILE *file)
{
	size_t heading_width = 0, width = 0;
	struct text_number buffer;

	for (size_t column = 0; column < table->width; column++) {
		if (!first_shown(table, column))
			continue;
		heading_width = widen(heading_width, table->columns[column].heading);
		for (size_t row = 0; row < table_height(table); row++)
			width = widen(width, show(table, row, column, &buffer));
	}
	for (size_t column = 0; column < table->width; column++) {
		if (!first_shown(table, column))
			continue;
		size_t blanks = 0;
		write_aligned(file, table->columns[column].heading, heading_width, true, &blanks);
		for (size_t row = 0; row < table_height(table); row++)
			write_aligned(file, show(table, row, column, &buffer), width, false, &blanks);
		fputc('\n', file);
	}
}

static void write_value(const struct table_cell *cell, enum column_unit unit, enum format format, FILE *file)
{
	if (cell->kind == CELL_TEXT)
		(format == FORMAT_JSON ? text_write_json : text_write_csv)(file, cell->text);
	else if (cell->kind == CELL_INTEGER)
		fprintf(file, "%" PRId64, cell->integer);
	else if (cell->kind == CELL_REAL)
		fputs(text_decimal(cell->real,
		                   unit == UNIT_NONE || unit == UNIT_FRACTION || unit == UNIT_CHANGE ? 6 : 0)
		              .text,
		      file);
	else if (format == FORMAT_JSON)
		fputs("null", file);
}

static void write_csv(const struct table *table, FILE *file)
{
	for (size_t line = 0; line <= table_height(table); line++) {
		const char *separator = "";
		for (size_t column = 0; column < table->width; column++) {
			if (!table->columns[column].key)
				continue;
			fputs(separator, file);
			separator = ",";
			if (line)
				write_value(cell_at(table, line - 1, column), table->columns[column].unit, FORMAT_CSV,
				            file);
			else
				fputs(table->columns[column].key, file);
		}
		fputc('\n', file);
	}
}

static void write_members(const struct table *table, size_t row, struct json *json)
{
	for (size_t i = 0; row < table_height(table) && i < table->width; i++)
		if (table->columns[i].key)
			write_value(cell_at(table, row, i), table->columns[i].unit, FORMAT_JSON,
			            json_value(json, table->columns[i].key));
}

void table_write_members(const struct table *table, size_t row, FILE *file)
{
	write_members(table, row, &(struct json){file, .is_spaced = true});
}

static void write_json(const struct table *table, FILE *file)
{
	struct json json = {file, .is_spaced = true};
	json_begin(&json, NULL, '[');
	for (size_t row = 0; row < table_height(table); row++) {
		json.space = "\n ";
		json_begin(&json, NULL, '{');
		write_members(table, row, &json);
		json_end(&json, '}');
	}
	json_end(&json, ']');
}

void table_write(const struct table *table, enum format format, FILE *file)
{
	static void (*const writers[])(const struct table *table, FILE *file) = {write_text, write_csv, write_json,
	                                                                         write_markdown};
	writers[format](table, file);
}
