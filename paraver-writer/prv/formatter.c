#include "paraver-writer/prv/formatter.h"

#include "base/heap.h"
#include "paraver-writer/prv/syntax.h"
#include "paraver-writer/record.h"

#define INLINE static inline __attribute__((always_inline))

/* RECORD_TEXT: the most bytes that one record writes, including those beyond the end of its text. */
enum { RECORD_TEXT = 96, SMALL_NUMBERS = 10000, TYPE_SLOTS = 1021 };

/* ":cpu:1:task:thread:". No number is above PARAVER_MAX_ROWS, which leaves the 8 bytes that decimal.h needs. */
struct object_text {
	char text[31];
	uint8_t length;
};

struct number_text {
	char text[11];
	uint8_t length;
	uint32_t number;
};

struct record_series {
	record_key key;
	const struct merge_record *next, *end;
};

/* Consecutive times mostly share all but their last four digits, so the leading digits are cached. */
struct time_text {
	uint64_t first; /* the least time with these leading digits */
	char leading[DECIMAL_ROOM];
	size_t length;
};

static void set_number(struct number_text *text, uint32_t number)
{
	char digits[DECIMAL_ROOM];
	text->length = (uint8_t)(decimal_unsigned(digits, number) - digits);
	text->number = number;
	memcpy(text->text, digits, text->length);
}

void formatter_open(struct formatter *formatter, struct run *run)
{
	struct worker *worker = &run->worker;
	*formatter = (struct formatter){
		.worker = worker,
		.objects = worker_allocate(worker, run->row_count, sizeof(struct object_text)),
		.series = worker_allocate(worker, worker->size, sizeof(struct record_series)),
		.heap_items = worker_allocate(worker, worker->size, sizeof(void *)),
		.four_digits = worker_allocate(worker, SMALL_NUMBERS, 4),
		.types = worker_allocate(worker, TYPE_SLOTS, sizeof(struct number_text)),
	};
	for (uint32_t task = 0; task < run->task_count; task++) {
		for (uint32_t thread = 0; thread < run->tasks[task].rows; thread++) {
			struct object_text *object = &formatter->objects[run->tasks[task].first_row + thread];
			struct prv_object numbers = {run->tasks[task].first_cpu + thread + 1, 1, task + 1, thread + 1};
			char *end = prv_put_object(object->text, numbers);
			*end++ = ':';
			object->length = (uint8_t)(end - object->text);
		}
	}
	for (uint32_t number = 0; number < SMALL_NUMBERS; number++) {
		char digits[8];
		decimal_group(digits, number);
		memcpy(formatter->four_digits[number], digits + 4, 4);
	}
}

INLINE char *put_object(char *out, const struct object_text *object)
{
	memcpy(out, object, sizeof *object);
	return out + object->length;
}

INLINE char *put_small(const struct formatter *formatter, char *out, uint64_t number)
{
	uint32_t digits;
	int zeros = (number < 1000) + (number < 100) + (number < 10);
	memcpy(&digits, formatter->four_digits[number], sizeof digits);
	digits = htole32(le32toh(digits) >> 8 * zeros);
	memcpy(out, &digits, sizeof digits);
	return out + 4 - zeros;
}

INLINE char *put_value(const struct formatter *formatter, char *out, int64_t value)
{
	return (uint64_t)value < SMALL_NUMBERS ? put_small(formatter, out, (uint64_t)value)
	                                       : decimal_signed(out, value);
}

INLINE char *put_type(const struct formatter *formatter, char *out, uint32_t type)
{
	struct number_text *text = &formatter->types[type % TYPE_SLOTS];
	if (__builtin_expect(text->number != type, 0))
		set_number(text, type);
	memcpy(out, text, sizeof *text);
	return out + text->length;
}

/* Fast for a time with the same leading digits as the line's first time. */
INLINE char *put_time(const struct formatter *formatter, char *out, const struct time_text *near, uint64_t time)
{
	if (__builtin_expect(time - near->first >= SMALL_NUMBERS, 0))
		return decimal_unsigned(out, time);
	memcpy(out, near->leading, 16);
	memcpy(out + near->length, formatter->four_digits[time - near->first], 4);
	return out + near->length + 4;
}

INLINE char *start_line(const struct formatter *formatter, char *out, enum prv_kind kind,
                        const struct merge_record *record, struct time_text *near)
{
	if (__builtin_expect(record->time - near->first >= SMALL_NUMBERS, 0) && record->time >= SMALL_NUMBERS) {
		near->first = record->time - record->time % SMALL_NUMBERS;
		near->length = (size_t)(decimal_unsigned(near->leading, record->time / SMALL_NUMBERS) - near->leading);
	}
	*out++ = (char)('0' + kind);
	out = put_time(formatter, put_object(out, &formatter->objects[record_row(record)]), near, record->time);
	*out++ = ':';
	return out;
}

INLINE char *put_message(const struct formatter *formatter, char *out, const struct merge_record *record,
                         struct time_text *near)
{
	const struct message_records *message = (const void *)record;
	out = put_time(formatter, start_line(formatter, out, PRV_MESSAGE, record, near), near,
	               (uint64_t)message->send.value);
	out = put_object(out, &formatter->objects[(uint16_t)message->send.type]);
	out = put_time(formatter, out, near, (uint64_t)message->receive.value);
	*out++ = ':';
	out = put_time(formatter, out, near, (uint64_t)message->delivery.value);
	*out++ = ':';
	out = put_value(formatter, out, (int64_t)((uint64_t)(message->send.type >> 16) << 32 | message->delivery.type));
	*out++ = ':';
	return put_value(formatter, out, (int32_t)message->receive.type);
}

static bool series_less(const void *a, const void *b)
{
	return ((const struct record_series *)a)->key < ((const struct record_series *)b)->key;
}

static char *write_lines(const struct formatter formatter, struct heap heap, char *out)
{
	struct time_text near = {.first = 1ULL << 63};
	while (heap.count) {
		struct record_series *series = heap.items[0];
		record_key until = RECORD_KEY_MAX, key = 0;
		if (heap.count > 1)
			until = ((const struct record_series *)HEAP_SECOND(heap, series_less))->key;
		const struct merge_record *record = series->next, *end = series->end;
		do {
			enum merge_record_kind kind = record_kind(record);
			if (kind == MERGE_RECORD_STATE) {
				out = start_line(&formatter, out, PRV_STATE, record, &near);
				out = put_time(&formatter, out, &near, (uint64_t)record->value);
				*out++ = ':';
				out = put_small(&formatter, out, record->type);
			} else if (kind == MERGE_RECORD_MESSAGE) {
				out = put_message(&formatter, out, record, &near);
				record += 2;
			} else {
				if (kind == MERGE_RECORD_EVENT)
					out = start_line(&formatter, out, PRV_EVENT, record, &near);
				else
					out[-1] = ':';
				out = put_type(&formatter, out, record->type);
				*out++ = ':';
				out = put_value(&formatter, out, record->value);
			}
			*out++ = '\n';
		} while (++record < end && (key = record_key_of(record)) < until);
		series->next = record;
		series->key = key;
		HEAP_ADVANCE(heap, record == end, series_less);
	}
	return out;
}

void formatter_write(struct formatter *formatter, const struct shuffle *slice, struct bytes *text)
{
	size_t records = 0;
	struct heap heap = {.items = formatter->heap_items};
	for (size_t peer = 0; peer < formatter->worker->size; peer++) {
		const struct merge_record *first = (const void *)slice->in[peer];
		size_t count = slice->in_bytes[peer] / sizeof *first;
		if (!count)
			continue;
		formatter->series[peer] = (struct record_series){record_key_of(first), first, first + count};
		heap.items[heap.count++] = &formatter->series[peer];
		records += count;
	}
	HEAP_BUILD(heap, series_less);
	ARRAY_RESERVE(&formatter->worker->allocator, *text, text->count + (records + 1) * RECORD_TEXT);
	text->count = (size_t)(write_lines(*formatter, heap, text->items + text->count) - text->items);
}
