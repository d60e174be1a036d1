/* label_file.c: EXTRAE_LABELS, a file of labels in the form of a .pcf. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/api/include/tracecc.h"
#include "runtime/core/say.h"
#include "runtime/core/thread.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_TYPES = 256 }; /* that share their values */

struct reader {
	enum { ELSEWHERE, IN_TYPES, IN_VALUES } section;
	uint32_t types[MOST_TYPES];
	size_t type_count;
};

static bool is_keyword(const char *line, const char *keyword)
{
	return strcspn(line, BLANKS) == strlen(keyword) && strncmp(line, keyword, strlen(keyword)) == 0;
}

/* Returns false for a line that cannot be read. */
static bool read_line(struct reader *reader, const char *line)
{
	char *rest, *label;
	if (!*line || *line == '#' || is_keyword(line, "PRECISION"))
		return true;
	if (is_keyword(line, "EVENT_TYPE"))
		reader->type_count = 0;
	if (*line >= 'A' && *line <= 'Z') {
		reader->section = is_keyword(line, "EVENT_TYPE") ? IN_TYPES
		                  : is_keyword(line, "VALUES")   ? IN_VALUES
		                                                 : ELSEWHERE;
		return true;
	}
	long long first = strtoll(line, &rest, 10);
	if (rest == line)
		return false;
	if (reader->section == IN_TYPES) {
		uint32_t type = (uint32_t)strtoul(rest, &label, 10);
		if (label == rest || reader->type_count == MOST_TYPES)
			return false;
		tracecc_label_type(reader->types[reader->type_count++] = type, label);
	}
	for (size_t i = 0; reader->section == IN_VALUES && i < reader->type_count; i++)
		tracecc_label_value(reader->types[i], first, rest);
	return true;
}

static void read_file(const char *path)
{
	FILE *file = fopen(path, "re");
	if (!file) {
		say_once("labels", "EXTRAE_LABELS: %s: %s; the trace lacks its labels.", path, strerrordesc_np(errno));
		return;
	}
	struct reader reader = {0};
	char line[SPOOL_TEXT_BYTES];
	for (unsigned number = 1; fgets(line, sizeof line, file); number++) {
		const char *start = line + strspn(line, BYTE_ORDER_MARK BLANKS);
		if (!read_line(&reader, start))
			say_once("labels", "EXTRAE_LABELS: %s:%u is no line of a .pcf file; it is skipped.", path,
			         number);
	}
	fclose(file);
}

/* Before main, so that the labels outlast a crash. */
__attribute__((constructor)) static void read_labels(void)
{
	const char *path = getenv("EXTRAE_LABELS");
	process_settings();
	if (!path || !*path || !process_records(RECORD_USER))
		return;
	int error = errno;
	thread_hidden++;
	read_file(path);
	thread_hidden--;
	errno = error;
}
