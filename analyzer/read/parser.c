#include "analyzer/read/parser.h"

#include <string.h>

#define HOT static inline __attribute__((always_inline))

/* The fewest bytes of text that can yield a record, which is then a fault, and a message. */
enum { SHORTEST_RECORD = 2, SHORTEST_MESSAGE = 30, NO_FAULT = FAULT_COUNT };

/* Each field of a line is taken whether or not the earlier ones were good, and `fault` is tested at the line's end.
 * No function takes a newline, so the cursor stays within the line. */
struct line_cursor {
	const char *text;
	unsigned fault;
	uint64_t unit, max_time; /* max_time is in the file's units */
};

HOT void fail(struct line_cursor *cursor, enum record_fault fault)
{
	cursor->fault = MIN(cursor->fault, fault);
}

HOT unsigned digit_at(const char *text)
{
	return (unsigned)(unsigned char)*text - '0';
}

HOT uint64_t word_at(const char *text)
{
	uint64_t word;
	memcpy(&word, text, sizeof word);
	return GUINT64_FROM_LE(word);
}

/* If the next eight bytes are digits, converts them all at once. */
HOT bool take_eight_digits(const char **text, uint64_t *number)
{
	uint64_t word = word_at(*text) ^ 0x3030303030303030;
	if ((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0)
		return false;
	word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
	word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
	*number = word * (UINT64_C(10000) << 32 | 1) >> 32;
	*text += 8;
	return true;
}

HOT bool take_digit(const char **text, uint64_t *number)
{
	if (digit_at(*text) >= 10)
		return false;
	*number = digit_at((*text)++);
	return true;
}

/* A field that is not just a few digits: blanks, a sign, a fraction (which is dropped), 20 digits. Returns its end. */
static const char *parse_unusual(const char *text, uint64_t *number, bool *good)
{
	text += strspn(text, " \t");
	bool negative = *text == '-';
	text += negative || *text == '+';
	*good = digit_at(text) < 10;
	for (*number = 0; digit_at(text) < 10; text++)
		if (!g_uint64_checked_mul(number, *number, 10) ||
		    !g_uint64_checked_add(number, *number, digit_at(text)))
			*good = false;
	if (*text == '.')
		text += 1 + strspn(text + 1, "0123456789");
	*number = negative ? 0 - *number : *number;
	return text + strspn(text, " \t\r");
}

/* Takes a colon and a number. */
HOT uint64_t take_field(struct line_cursor *cursor, bool often_long)
{
	if (G_UNLIKELY(*cursor->text != ':')) {
		fail(cursor, FAULT_MALFORMED);
		return 0;
	}
	const char *start = cursor->text + 1, *end = start;
	uint64_t number = 0;
	if (often_long ? take_eight_digits(&end, &number) : take_digit(&end, &number)) {
		cursor->text = end;
		if (*end == ':' || *end == '\n')
			return number;
	}
	for (unsigned digit; (digit = digit_at(end)) < 10; end++)
		number = number * 10 + digit;

	if (G_UNLIKELY((size_t)(end - start - 1) >= 19 || (*end != ':' && *end != '\n'))) {
		uint64_t unusual;
		bool good;
		end = parse_unusual(start, &unusual, &good);
		number = unusual;
		if (!good)
			fail(cursor, FAULT_MALFORMED);
	}
	cursor->text = end;
	return number;
}

HOT uint64_t take_time(struct line_cursor *cursor)
{
	uint64_t time = take_field(cursor, true);
	if (G_UNLIKELY(time > cursor->max_time))
		fail(cursor, FAULT_TIME);
	return time * cursor->unit;
}

/* Takes cpu, application, task and thread, in one step if each has one digit. Returns the row. */
HOT uint32_t take_object(struct line_cursor *cursor, const struct trace *trace, uint32_t *cpu_number)
{
	uint64_t cpu, application, task_index, thread, word = word_at(cursor->text) ^ 0x303a303a303a303a;
	if (!((word | (word + 0x060f060f060f060f)) & 0xf0f0f0f0f0f0f0f0) && cursor->text[8] == ':') {
		cpu = word >> 8 & 0xff, application = word >> 24 & 0xff, task_index = word >> 40 & 0xff,
		thread = word >> 56;
		cursor->text += 8;
	} else {
		cpu = take_field(cursor, false), application = take_field(cursor, false);
		task_index = take_field(cursor, false), thread = take_field(cursor, false);
	}

	*cpu_number = (uint32_t)cpu;
	if (G_UNLIKELY(application - 1 >= trace->application_count ||
	               task_index - 1 >= trace->applications[application - 1].tasks)) {
		fail(cursor, FAULT_THREAD);
		return 0;
	}
	const struct trace_task *task = &trace->tasks[trace->applications[application - 1].first_task + task_index - 1];
	if (G_UNLIKELY(thread - 1 >= task->rows))
		fail(cursor, FAULT_THREAD);
	if (G_UNLIKELY(cpu - task->first_cpu >= task->cpus && cpu))
		fail(cursor, FAULT_CPU);
	return task->first_row + (uint32_t)thread - 1;
}

HOT void take_message(struct line_cursor *cursor, const struct trace *trace, struct trace_message *message)
{
	message->physical_send = take_time(cursor);
	message->receiver = take_object(cursor, trace, &message->receiver_cpu);
	message->logical_receive = take_time(cursor);
	message->physical_receive = take_time(cursor);
	message->size = (int64_t)take_field(cursor, false);
	message->tag = (int64_t)take_field(cursor, false);
}

/* The object and the time of the last line. Each length is in bytes; it is SIZE_MAX if that text had a fault. */
struct line_start {
	const char *text;
	size_t object_length, length;
	uint64_t time;
	uint32_t row, cpu;
};

/* Most lines start with the same object as the line before, and many with the same time. Those are not parsed again. */
HOT void take_start(struct line_cursor *cursor, const struct trace *trace, struct line_start *last)
{
	const char *text = cursor->text;
	size_t same = 0;
	uint64_t difference;
	while (!(difference = word_at(text + same) ^ word_at(last->text + same)) && same < PARSER_PADDING - 16)
		same += 8;
	same += difference ? (unsigned)__builtin_ctzll(difference) / 8 : 8;
	last->text = text;
	if (same > last->length) {
		cursor->text += last->length;
		return;
	}
	if (same > last->object_length) {
		cursor->text += last->object_length;
	} else {
		last->row = take_object(cursor, trace, &last->cpu);
		last->object_length = cursor->fault == NO_FAULT ? (size_t)(cursor->text - text) : SIZE_MAX;
	}
	last->time = take_time(cursor);
	last->length = cursor->fault == NO_FAULT ? (size_t)(cursor->text - text) : SIZE_MAX;
}

/* Comments, blank lines, communicators, and the obsolete global operations (4) and offsets (d). */
static bool holds_no_record(const char *line)
{
	return *line == '#' || line[strspn(line, " \t\r")] == '\n' ||
	       (line[1] == ':' && *line && strchr("ciCId4", *line));
}

HOT struct trace_record make_fault(struct record_block *block, unsigned fault)
{
	block->regular = false;
	return (struct trace_record){.kind = RECORD_FAULT, .fault = fault, .line = block->lines & RECORD_LINE_MASK};
}

static void reserve(struct record_parser *parser, size_t length)
{
	if (length <= parser->room)
		return;
	parser_clear(parser);
	parser->room = 2 * length;
	parser->block.records = g_new(struct trace_record, parser->room / SHORTEST_RECORD + 1);
	parser->messages = g_new(struct trace_message, parser->room / SHORTEST_MESSAGE + 1);
}

HOT void parse(struct record_parser *parser, const struct trace *trace, const char *text, size_t length,
               const struct record_filter *filter)
{
	reserve(parser, length);
	struct record_block block = {.records = parser->block.records, .regular = true};
	struct trace_record *next = block.records;
	struct trace_message *message = parser->messages;
	uint64_t latest = 0, unit = trace->unit, max_time = TRACE_MAX_TIME / unit;
	struct line_start start = {.text = text, .object_length = SIZE_MAX, .length = SIZE_MAX};

	for (const char *end = text + length; text < end; text++, block.lines++) {
		struct line_cursor cursor = {text + 1, NO_FAULT, unit, max_time};
		struct trace_record *first = next;
		unsigned kind = digit_at(text);
		if (G_UNLIKELY(kind - RECORD_STATE > RECORD_MESSAGE - RECORD_STATE)) {
			if (!holds_no_record(text))
				*next++ = make_fault(&block, FAULT_MALFORMED);
			text = rawmemchr(text, '\n');
			continue;
		}

		if (!filter || filter->kinds >> kind & 1)
			take_start(&cursor, trace, &start);
		if (filter && !record_filter_keeps(*filter, kind, start.row)) {
			text = rawmemchr(text, '\n');
			continue;
		}
		struct trace_record record = {start.time, .row = start.row, .cpu = start.cpu, .kind = kind & 3,
		                              .line = block.lines & RECORD_LINE_MASK};
		uint64_t reach = record.time;
		if (kind == RECORD_EVENT) {
			do {
				record.type = (uint32_t)take_field(&cursor, true);
				record.value = (int64_t)take_field(&cursor, false);
				if (G_UNLIKELY(record.type == TYPE_APPLICATION))
					block.applications += record.value ? 1 : -1;
				*next++ = record;
			} while (*cursor.text == ':' && cursor.fault == NO_FAULT && cursor.text[1] != '\n' &&
			         cursor.text[1] != '\r');
			cursor.text += *cursor.text == ':' ? 1 + (cursor.text[1] == '\r') : 0;
		} else if (kind == RECORD_STATE) {
			reach = record.end = take_time(&cursor);
			record.state = (uint32_t)take_field(&cursor, false);
			if (G_UNLIKELY(record.end < record.time))
				fail(&cursor, FAULT_BACKWARD_STATE);
			*next++ = record;
		} else {
			take_message(&cursor, trace, message);
			record.message = message;
			message += cursor.fault == NO_FAULT;
			*next++ = record;
		}

		text = cursor.text;
		if (G_UNLIKELY(*text != '\n' || cursor.fault != NO_FAULT)) {
			next = first;
			*next++ = make_fault(&block, cursor.fault == NO_FAULT ? FAULT_MALFORMED : cursor.fault);
			text = rawmemchr(text, '\n');
			continue;
		}
		block.regular &= record.time >= latest;
		latest = record.time;
		block.reach = MAX(block.reach, reach);
	}
	block.count = (size_t)(next - block.records);
	parser->block = block;
}

void parser_parse(struct record_parser *parser, const struct trace *trace, const char *text, size_t length)
{
	parse(parser, trace, text, length, NULL);
}

void parser_parse_some(struct record_parser *parser, const struct trace *trace, const char *text, size_t length,
                       struct record_filter filter)
{
	if (record_filter_keeps_all(filter))
		parser_parse(parser, trace, text, length);
	else
		parse(parser, trace, text, length, &filter);
}

void parser_clear(struct record_parser *parser)
{
	g_free(parser->block.records);
	g_free(parser->messages);
}

const char *parser_describe_fault(enum record_fault fault)
{
	static const char *const descriptions[FAULT_COUNT] = {
		[FAULT_MALFORMED] = "a cut-off or malformed record",
		[FAULT_THREAD] = "a record of a thread that the header does not declare",
		[FAULT_CPU] = "a record whose cpu is not on its task's node",
		[FAULT_TIME] = "a time that is negative or beyond 2^53 ns",
		[FAULT_BACKWARD_STATE] = "a state that ends before it begins",
	};
	return descriptions[fault];
}
