#include "analyzer/analyses/cfg/marks.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "analyzer/analyses/view.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/append.h"
#include "base/system/file.h"
#include "tools-common/nameless.h"

/* All series' last chunks are in memory. */
enum { MEMORY_BYTES = 12 << 20, LEAST_CHUNK_BYTES = 100, MOST_CHUNK_BYTES = 60000 };

/* Each mark is its time since the last, times 2, and then a folded integer; or plus 1, and then the bits of a double. */
struct mark_series {
	struct bytes last;
	ARRAY(uint64_t) chunks; /* each one's offset in the file, times 65536, plus its size */
	uint64_t time;
};

struct mark_source {
	const struct cfg_window *window;
	enum mark_kind kind;
	struct mark_series *series; /* for each row; MARK_EVENT_BYTES has as many again, for its sizes */
	bool has_marks;
};

struct mark_store {
	const struct trace *trace;
	ARRAY(struct mark_source) sources; /* all windows of states share one */
	struct mark_source *states;
	uint32_t cpu_count; /* 0 unless a window needs to know where threads run */
	struct placed_cpu {
		struct mark_series series;
		uint32_t row; /* from 1, or 0 */
	} * cpus;
	uint32_t *cpu_of_row;       /* from 1, or 0 */
	struct sorter message_ends; /* which do not come in order */
	size_t chunk_bytes;
	int fd;
	uint64_t file_size;
};

static void give_up(G_GNUC_UNUSED const struct sorter_host *host, G_GNUC_UNUSED const char *action, int error)
{
	tool_exit(EXIT_FAILURE,
	          "the configuration's records cannot be kept in %s: %s. Set TMPDIR to a folder with more room.",
	          g_get_tmp_dir(), g_strerror(error));
}

static void write_chunk(struct mark_store *store, struct mark_series *series)
{
	int error = store->fd < 0 && (store->fd = nameless_open()) < 0
	                    ? errno
	                    : file_write(store->fd, series->last.items, series->last.count, store->file_size);
	if (error)
		give_up(NULL, NULL, error);
	*ARRAY_APPEND(series->chunks) = store->file_size << 16 | series->last.count;
	store->file_size += series->last.count;
	series->last.count = 0;
}

static inline void add_mark(struct mark_store *store, struct mark_series *series, uint64_t time, double value)
{
	bool is_whole = fabs(value) < 0x1p62 && (double)(int64_t)value == value;
	uint64_t bits;
	memcpy(&bits, &value, sizeof bits);
	ARRAY_RESERVE(&trace_allocator, series->last, series->last.count + 2 * (size_t)VARINT_ROOM);
	char *out = varint_put(series->last.items + series->last.count, 2 * (time - series->time) + !is_whole);
	series->last.count =
		(size_t)(varint_put(out, is_whole ? varint_fold((uint64_t)(int64_t)value) : bits) - series->last.items);
	series->time = time;
	if (G_UNLIKELY(series->last.count >= store->chunk_bytes))
		write_chunk(store, series);
}

static void take_state(void *context, const struct view_interval *state)
{
	struct mark_store *store = context;
	add_mark(store, &store->states->series[state->row], state->begin, (double)state->value);
}

/* Each record says on which CPU its thread is. */
static void place_row(struct mark_store *store, const struct model_row *row, uint64_t time)
{
	uint32_t *before = &store->cpu_of_row[row->index], now = row->cpu <= store->cpu_count ? row->cpu : 0;
	if (*before && *before != now && store->cpus[*before - 1].row == row->index + 1)
		add_mark(store, &store->cpus[*before - 1].series, time, store->cpus[*before - 1].row = 0);
	if (now && store->cpus[now - 1].row != row->index + 1)
		add_mark(store, &store->cpus[now - 1].series, time, store->cpus[now - 1].row = row->index + 1);
	*before = now;
}

static void place_at_state(void *store, const struct model_row *row, const struct state_track *next)
{
	place_row(store, row, next->begin);
}

static bool is_of_events(const struct mark_source *source)
{
	return source->kind >= MARK_EVENT_VALUE && source->kind <= MARK_EVENT_BYTES;
}

/* `kind` is the first of a pair of filters. */
static inline bool passes_pair(const struct cfg_window *window, enum cfg_filter_kind kind, double first, double second)
{
	bool passes = cfg_filter_passes(&window->filters[kind], first);
	return passes == window->wants_either[kind / 2] ? passes
	                                                : cfg_filter_passes(&window->filters[kind + 1], second);
}

static bool may_want(const struct mark_source *source, uint32_t type)
{
	return is_of_events(source) && (source->window->wants_either[FILTER_TYPE / 2] ||
	                                cfg_filter_passes(&source->window->filters[FILTER_TYPE], type));
}

static enum model_interest follow(void *store, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	ARRAY_EACH (source, ((struct mark_store *)store)->sources)
		if (may_want(source, type))
			return FOLLOW_EVENTS;
	return FOLLOW_NOTHING;
}

static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct mark_store *store = context;
	if (store->cpus)
		place_row(store, row, event->time);
	ARRAY_EACH (source, store->sources) {
		if (!is_of_events(source) ||
		    !passes_pair(source->window, FILTER_TYPE, event->type, (double)event->value))
			continue;
		add_mark(store, &source->series[event->row], event->time,
		         source->kind == MARK_EVENT_TYPE ? event->type : (double)event->value);
		source->has_marks = true;
	}
}

static void add_end(struct mark_store *store, const struct mark_source *source, uint32_t series, uint64_t time,
                    double value)
{
	struct sorter_item item = {{MAX(time, trace_span(store->trace).from), sorter_size(&store->message_ends),
	                            (uint64_t)(source - store->sources.items), series}};
	memcpy(&item.words[4], &value, sizeof value);
	*sorter_add(&store->message_ends) = item;
}

/* A logical message lasts from its logical send until the later of its two receives. */
static void add_message(struct mark_store *store, const struct mark_source *source, const struct trace_record *record)
{
	const struct cfg_window *window = source->window;
	const struct trace_message *message = record->message;
	uint64_t sent = window->is_logical ? record->time : message->physical_send;
	uint64_t received = window->is_logical ? MAX(message->logical_receive, message->physical_receive)
	                                       : message->physical_receive;
	bool has_posting = window->is_logical && message->logical_receive <= message->physical_receive;
	double size = (double)message->size;

	if (source->kind == MARK_EVENT_BYTES) {
		uint32_t rows = store->trace->row_count;
		add_end(store, source, rows + record->row, sent, size);
		if (window->is_logical)
			add_end(store, source, rows + message->receiver, message->logical_receive, -size);
		if (has_posting || !window->is_logical)
			add_end(store, source, rows + message->receiver, MAX(received, 1) - 1, size);
	} else if (source->kind == MARK_SENDS) {
		add_end(store, source, record->row, sent, message->receiver);
		add_end(store, source, record->row, sent, size);
	} else if (source->kind == MARK_RECEIVES) {
		uint64_t time = window->is_logical ? message->logical_receive : message->physical_receive;
		add_end(store, source, message->receiver, time, record->row);
		add_end(store, source, message->receiver, time, size);
	} else if (source->kind == MARK_RECEIVER) {
		add_end(store, source, record->row, sent, message->receiver + 1);
	} else {
		bool is_rate = source->kind == MARK_SENT_RATE || source->kind == MARK_RECEIVED_RATE,
		     is_sender = source->kind == MARK_SENDER;
		uint32_t row = source->kind < MARK_RECEIVED_COUNT ? record->row : message->receiver;
		double amount = received <= sent                                                         ? 0
		                : source->kind == MARK_SENT_COUNT || source->kind == MARK_RECEIVED_COUNT ? 1
		                                                                                         : size;
		if (is_rate && amount != 0)
			amount *= (window->thread.parameters->count ? window->thread.parameters->items[0] : 1) *
			          window->unit / (double)(received - sent);
		if (!is_sender)
			add_end(store, source, row, sent, amount);
		if (has_posting)
			add_end(store, source, row, message->logical_receive, is_sender ? record->row + 1 : 0);
		add_end(store, source, row, received, is_sender ? record->row + 1 : -amount);
	}
}

static uint32_t node_of(const struct trace *trace, uint32_t row)
{
	return trace->tasks[trace->rows[row].task].node;
}

static void take_message(void *context, const struct trace_record *record)
{
	struct mark_store *store = context;
	const struct trace_message *message = record->message;
	bool is_within_node = node_of(store->trace, record->row) == node_of(store->trace, message->receiver);
	ARRAY_EACH (source, store->sources) {
		const struct cfg_window *window = source->window;
		if ((source->kind >= MARK_SENT_COUNT || source->kind == MARK_EVENT_BYTES) &&
		    (window->is_logical || window->is_physical) &&
		    (is_within_node ? window->passes_within_node : window->passes_between_nodes) &&
		    passes_pair(window, FILTER_FROM, record->row + 1, message->receiver + 1) &&
		    passes_pair(window, FILTER_TAG, (double)message->tag, (double)message->size))
			add_message(store, source, record);
	}
}

static size_t count_series(const struct mark_store *store, const struct mark_source *source)
{
	return (size_t)store->trace->row_count << (source->kind == MARK_EVENT_BYTES);
}

static struct mark_store *attach(struct model *model, const struct cfg_file *file)
{
	static const char *folders[2];
	static const struct sorter_host host = {NULL, folders, give_up};
	folders[0] = g_get_tmp_dir();
	struct mark_store *store = g_new(struct mark_store, 1);
	*store = (struct mark_store){model->trace, .fd = -1};
	sorter_open(&store->message_ends, &host);
	ARRAY_RESERVE(&trace_allocator, store->sources, file->windows->len);
	size_t series = 0;
	for (guint i = 0; i < file->windows->len; i++) {
		const struct cfg_window *window = file->windows->pdata[i];
		if (window->level >= LEVEL_CPU)
			store->cpu_count = cfg_object_count(store->trace, LEVEL_CPU);
		if (window->operation || (window->thread.function->marks == MARK_STATE && store->states))
			continue;
		struct mark_source *source = &store->sources.items[store->sources.count++];
		*source = (struct mark_source){window, .kind = window->thread.function->marks};
		source->series = g_new0(struct mark_series, count_series(store, source));
		series += count_series(store, source);
		store->states = source->kind == MARK_STATE ? source : store->states;
	}
	if (store->cpu_count) {
		store->cpus = g_new0(struct placed_cpu, store->cpu_count);
		store->cpu_of_row = g_new0(uint32_t, store->trace->row_count);
		model_add_visitor(model, (struct model_visitor){store, .state = place_at_state});
	}
	store->chunk_bytes =
		CLAMP(MEMORY_BYTES / MAX(series + store->cpu_count, 1), LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES);
	if (store->states)
		view_attach(model, (struct view_options){VIEW_STATES, .visit = take_state, .context = store});
	model_add_visitor(
		model, (struct model_visitor){store, .interest = follow, .event = take_event, .message = take_message});
	return store;
}

static void finish_source(struct mark_store *store, const struct mark_source *source)
{
	const struct trace *trace = store->trace;
	for (uint32_t row = 0; source->kind >= MARK_APPLICATION && source->kind <= MARK_NODE && row < trace->row_count;
	     row++) {
		const struct trace_task *task = &trace->tasks[trace->rows[row].task];
		add_mark(store, &source->series[row], trace_span(trace).from,
		         source->kind == MARK_THREAD ? row + 1
		         : source->kind == MARK_NODE ? task->node
		                                     : task->application);
	}
	if (is_of_events(source) && !source->has_marks)
		tool_say("%s has none of the events of the window '%s'.", trace->path, source->window->name);
}

struct mark_store *marks_gather(struct trace *trace, const struct cfg_file *file)
{
	struct mark_store *store = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		g_clear_pointer(&store, marks_free);
		store = attach(model, file);
	}
	g_assert(store);
	sorter_rewind(&store->message_ends);
	for (const struct sorter_item *end; (end = sorter_peek(&store->message_ends));
	     sorter_pop(&store->message_ends)) {
		double value;
		memcpy(&value, &end->words[4], sizeof value);
		add_mark(store, &store->sources.items[end->words[2]].series[end->words[3]], end->words[0], value);
	}
	ARRAY_EACH (source, store->sources)
		finish_source(store, source);
	return store;
}

static void clear_series(struct mark_series *series)
{
	g_free(series->last.items);
	g_free(series->chunks.items);
}

void marks_free(struct mark_store *store)
{
	ARRAY_EACH (source, store->sources) {
		for (size_t i = 0; i < count_series(store, source); i++)
			clear_series(&source->series[i]);
		g_free(source->series);
	}
	for (uint32_t cpu = 0; cpu < store->cpu_count; cpu++)
		clear_series(&store->cpus[cpu].series);
	g_free(store->cpus);
	g_free(store->cpu_of_row);
	if (store->fd >= 0)
		close(store->fd);
	sorter_close(&store->message_ends);
	g_free(store->sources.items);
	g_free(store);
}

struct mark_reader marks_open(const struct mark_store *store, const struct cfg_window *window, uint32_t row,
                              bool of_sizes)
{
	const struct mark_source *source =
		window->thread.function->marks == MARK_STATE ? store->states : store->sources.items;
	while (window->thread.function->marks != MARK_STATE && source->window != window)
		source++;
	return (struct mark_reader){store, .series = &source->series[of_sizes * store->trace->row_count + row]};
}

struct mark_reader marks_open_cpu(const struct mark_store *store, uint32_t cpu)
{
	return (struct mark_reader){store, .series = &store->cpus[cpu].series};
}

/* False after the last. */
static bool read_chunk(struct mark_reader *reader)
{
	const struct mark_series *series = reader->series;
	const struct bytes *bytes = &series->last;
	if (reader->chunk < series->chunks.count) {
		uint64_t chunk = series->chunks.items[reader->chunk];
		bytes = &reader->buffer;
		ARRAY_RESERVE(&trace_allocator, reader->buffer, reader->buffer.count = chunk & 0xffff);
		if (file_read(reader->store->fd, bytes->items, bytes->count, chunk >> 16) != bytes->count)
			give_up(NULL, NULL, EIO);
	}
	if (reader->chunk > series->chunks.count || !bytes->count)
		return false;
	reader->chunk++;
	reader->rest = (struct varints){bytes->items, bytes->items + bytes->count};
	return true;
}

struct cfg_mark marks_next(struct mark_reader *reader)
{
	if (reader->rest.next == reader->rest.end && !read_chunk(reader))
		return (struct cfg_mark){UINT64_MAX, 0};
	uint64_t step = varint_take(&reader->rest), bits = varint_take(&reader->rest);
	struct cfg_mark mark = {reader->time += step / 2, (double)(int64_t)varint_unfold(bits)};
	if (step & 1)
		memcpy(&mark.value, &bits, sizeof bits);
	return mark;
}
