/* reader.h: a trace's well-formed records in time order, in constant memory. */
#ifndef ANALYZER_READ_READER_H
#define ANALYZER_READ_READER_H

#include "analyzer/read/block_reader.h"
#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"

/* Hands the records that the trace's filter keeps to the visitor, if any, and says what is damaged. Exits if the window
 * starts after the trace's end.
 *
 * The first reading trusts the file's order and the header's duration. It returns false if either was wrong, or
 * if there is damage. The caller must then discard what it has gathered and read again, which always succeeds. */
bool reader_read(struct trace *trace, record_visitor *visit, void *context);

/* What an index needs to know of a reading. */
struct reading_marks {
	size_t spacing; /* about how many bytes of text lie between two places */
	/* Comes before a block's records. `latest` is the latest time before the block. `earliest_late` is the earliest of
	 * the block's records that are late, or UINT64_MAX. */
	void (*mark)(void *context, const struct record_block *block, uint64_t latest, uint64_t earliest_late);
	uint64_t text; /* the reading sets it to the length of the text that it could use */
};

/* The same, with marks. */
bool reader_read_marked(struct trace *trace, record_visitor *visit, void *context, struct reading_marks *marks);

/* Hands over the records that a whole reading with the part's filter gives between two marks, but perhaps not those after
 * `times.to`. `times.from` is the first mark's `latest`. The late records among them lie before the text's byte
 * `late_end`, which is 0 if there are none. Exits if the file cannot be read. */
void reader_read_part(struct trace *trace, struct file_part part, struct time_window times, uint64_t late_end,
                      record_visitor *visit, void *context);

/* Exits if the trace's window starts after its end. */
void reader_check_window(const struct trace *trace);

/* Tells the user, and adds to the trace's `damage`. */
void reader_report_damage(struct trace *trace, uint64_t line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether the file ends early, given the largest `reach` of its blocks and the sum of their `applications`. */
bool reader_is_truncated(const struct trace *trace, const struct file_end *end, uint64_t reach, int64_t applications);

#endif
