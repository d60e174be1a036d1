/* parser.h: turns lines of a .prv into records. */
#ifndef ANALYZER_READ_PARSER_H
#define ANALYZER_READ_PARSER_H

#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"

/* How many bytes after the text must be readable. */
enum { PARSER_PADDING = 40 };

/* Starts as zeros. A parser owns the records and messages of the last text that it parsed. */
struct record_parser {
	struct record_block block;
	struct trace_message *messages;
	size_t room; /* the longest text whose records and messages fit */
};

/* Fills the parser's block, except for `first_line`. The text must end with a newline. */
void parser_parse(struct record_parser *parser, const struct trace *trace, const char *text, size_t length);

/* The same, but skips the lines that the filter does not keep, and perhaps their faults. */
void parser_parse_some(struct record_parser *parser, const struct trace *trace, const char *text, size_t length,
                       struct record_filter filter);

void parser_clear(struct record_parser *parser);

const char *parser_describe_fault(enum record_fault fault);

#endif
