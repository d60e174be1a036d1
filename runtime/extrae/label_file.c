/* label_file.c: EXTRAE_LABELS, a file of labels in the form of a .pcf. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/api/include/tracecc.h"
#include "runtime/common/name.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_TYPES = 256 }; /* in one block, which share their values */

struct label_file {
	enum { ELSEWHERE, IN_TYPES, IN_VALUES } section;
	uint32_t types[MOST_TYPES];
	size_t type_count;
	bool has_labels;
};

static bool is_keyword(const char *line, const char *keyword)
{
	return strcspn(line, BLANKS) == strlen(keyword) && strncmp(line, keyword, strlen(keyword)) == 0;
}

/* Returns NULL, or why the line is skipped. */
static const char *read_line(struct label_file *reader, const char *line)
{
	const char *malformed = "is no line of a .pcf file", *unused = "is no label of an event type or of a value";
	long long value;
	if (!*line || *line == '#')
		return NULL;
	if (is_keyword(line, "EVENT_TYPE")) {
		*reader = (struct label_file){.section = IN_TYPES, .has_labels = reader->has_labels};
		return NULL;
	}
	if (is_keyword(line, "VALUES") && reader->section != ELSEWHERE) {
		reader->section = IN_VALUES;
		return NULL;
	}
	if (strncmp(line, "STATES", strlen("STATES")) == 0 || strncmp(line, "DEFAULT_", strlen("DEFAULT_")) == 0 ||
	    strncmp(line, "GRADIENT_", strlen("GRADIENT_")) == 0)
		reader->section = ELSEWHERE;
	if (reader->section == ELSEWHERE || is_keyword(line, "PRECISION"))
		return unused;
	int end = 0;
	if (reader->section == IN_VALUES) {
		if (sscanf(line, "%lld%n", &value, &end) < 1 || !strchr(BLANKS, line[end]))
			return malformed;
		for (size_t i = 0; i < reader->type_count; i++)
			tracecc_label_value(reader->types[i], value, line + end);
		return NULL;
	}
	if (sscanf(line, "%*d%*[ \t]%lld%n", &value, &end) < 1 || !strchr(BLANKS, line[end]) || value < 0 ||
	    value > UINT32_MAX)
		return malformed;
	if (reader->type_count == MOST_TYPES)
		return "has more than 256 types before it in its block";
	tracecc_label_type(reader->types[reader->type_count++] = (uint32_t)value, line + end);
	reader->has_labels = true;
	return NULL;
}

/* A line ends with a line feed, a carriage return or both. One that is too long is cut. */
static bool next_line(FILE *file, char line[NAME_BYTES])
{
	size_t length = 0;
	int byte;
	while ((byte = getc(file)) != EOF && byte != '\n' && byte != '\r')
		if (length < NAME_BYTES - 1)
			line[length++] = (char)byte;
	line[length] = '\0';
	int next = byte == '\r' ? getc(file) : '\n';
	if (next != '\n')
		ungetc(next, file);
	return length || byte != EOF;
}

static void read_file(const char *path)
{
	FILE *file = fopen(path, "re");
	struct label_file reader = {0};
	char line[NAME_BYTES];
	const char *first_fault = NULL;
	unsigned faults = 0, first_number = 0;
	for (unsigned number = 1; file && next_line(file, line); number++) {
		const char *fault = read_line(&reader, line + strspn(line, BYTE_ORDER_MARK BLANKS));
		if (fault && !faults++) {
			first_fault = fault;
			first_number = number;
		}
	}
	if (!file || ferror(file))
		say_once("labels", "EXTRAE_LABELS: %s: %s; the trace lacks its labels.", path, strerrordesc_np(errno));
	else if (!reader.has_labels)
		say_once("labels",
		         "EXTRAE_LABELS: %s has no labels. It must be ASCII or UTF-8, with a line EVENT_TYPE and then "
		         "lines such as \"0 1000 Phase\".",
		         path);
	else if (faults)
		say_once("labels", "EXTRAE_LABELS: %s:%u %s; %u such skipped, the rest is used.", path, first_number,
		         first_fault, faults);
	if (file)
		fclose(file);
}

/* Tells the core that it need not load this module for EXTRAE_LABELS. */
PUBLIC const bool tracecc_reads_label_file = true;

/* Before main, so that the labels outlast a crash. */
__attribute__((constructor)) static void read_labels(void)
{
	const char *path = getenv("EXTRAE_LABELS");
	process_settings();
	if (!path || !*path || recording_ignored == ~0U)
		return;
	if (!recording_includes(RECORD_USER)) {
		say_once("labels", "EXTRAE_LABELS is ignored, since TRACECC_RECORD leaves user events out.");
		return;
	}
	int error = errno;
	thread_hidden++;
	read_file(path);
	thread_hidden--;
	errno = error;
}
