#include "analyzer/model/index/index.h"

#include <fcntl.h>
#include <unistd.h>

#include "analyzer/read/reader.h"
#include "base/hash.h"
#include "base/system/file.h"

enum { USUAL_STEP = 2 << 20, WORTHWHILE_STEPS = 16, USUAL_COMPRESSION = 5 };

/* What an index's contents depend on, besides the trace. Raise the number when the format or a view's meaning changes. */
static const char edition[] = "1 " TRACECC_VERSION
#define EVENT_TYPE(...) #__VA_ARGS__
#define TYPE_RANGE EVENT_TYPE
#define EXTRAE_TYPES EVENT_TYPE
#include "events/types.def"
	;

/* The file ends with this, and with a struct blob that refers to it. */
struct index_summary {
	uint64_t stamp, duration, last_line;
	struct blob checkpoints, rows, damage, extra;
};

uint64_t index_step(void)
{
	const char *text = getenv("TRACEPRV_INDEX_STEP");
	uint64_t step = text ? g_ascii_strtoull(text, NULL, 10) : 0;
	return step ? MIN(step, 1 << 30) : USUAL_STEP;
}

uint64_t index_allowance(uint64_t trace_bytes, double share)
{
	return index_step() == USUAL_STEP ? (uint64_t)((double)trace_bytes * share) : UINT32_MAX;
}

bool index_is_worthwhile(const struct trace *trace)
{
	uint64_t text =
		(uint64_t)trace->status.st_size * (g_str_has_suffix(trace->path, ".gz") ? USUAL_COMPRESSION : 1);
	return text >= WORTHWHILE_STEPS * index_step() || index_step() != USUAL_STEP;
}

/* No program can write to a file and keep its time of change. */
static uint64_t stamp_file(const struct stat *status)
{
	const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
	                         status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
	return hash_bytes(0, facts, sizeof facts);
}

bool index_trace_is_unchanged(const struct trace *trace)
{
	struct stat now;
	return stat(trace->path, &now) == 0 && stamp_file(&now) == stamp_file(&trace->status);
}

/* The .row says which rows are devices'. */
static uint64_t stamp(const struct trace *trace)
{
	uint64_t hash = hash_word(hash_text(stamp_file(&trace->status), edition), index_step());
	for (const struct trace_row *row = trace->rows; row < trace->rows + trace->row_count; row++)
		hash = hash_word(hash, (uint64_t)row->task << 1 | row->device);
	return hash_word(hash, trace->unit);
}

struct trace_index *index_new(struct trace *trace, int fd)
{
	trace->free_index = index_free;
	return g_memdup2(&(struct trace_index){trace, .file.fd = fd}, sizeof(struct trace_index));
}

void index_free(struct trace_index *index)
{
	if (index->file.fd >= 0)
		close(index->file.fd);
	g_free(index->file.held.items);
	g_free(index->checkpoints.items);
	g_free(index->path);
	g_free(index);
}

bool index_finish(struct trace_index *index)
{
	const struct trace *trace = index->trace;
	struct blob_file *file = &index->file;
	char *rows = g_malloc(trace->row_count);
	for (uint32_t i = 0; i < trace->row_count; i++)
		rows[i] = (char)(trace->rows[i].works | trace->rows[i].reads_uncore << 1);
	g_autoptr(GString) damage = g_string_new(NULL);
	for (guint i = 0; i < trace->damage->len; i++)
		g_string_append_printf(damage, "%s\n", (const char *)trace->damage->pdata[i]);

	struct index_summary summary = {stamp(trace), trace->duration, trace->last_line, .extra = index->extra};
	summary.checkpoints = blob_append(file, index->checkpoints.items,
	                                  index->checkpoints.count * sizeof *index->checkpoints.items);
	summary.rows = blob_append_deflated(file, rows, trace->row_count);
	g_free(rows);
	summary.damage = blob_append(file, damage->str, damage->len + 1);
	struct blob last = blob_append(file, &summary, sizeof summary);
	blob_append(file, &last, sizeof last);
	blob_flush(file);
	return !file->has_failed;
}

/* Says again what the first reading said. Each sentence is "At line N, WHAT". */
static void repeat_damage(struct trace *trace, const char *sentences)
{
	for (char *what; *sentences; sentences = strchr(what, '\n') + 1) {
		uint64_t line = g_ascii_strtoull(sentences + strcspn(sentences, G_CSET_DIGITS), &what, 10);
		what += strspn(what, ", ");
		reader_report_damage(trace, line, "%.*s", (int)strcspn(what, "\n"), what);
	}
}

static bool load(struct trace_index *index)
{
	struct trace *trace = index->trace;
	struct blob last = {0};
	file_read(index->file.fd, &last, sizeof last, index->file.size - sizeof last);
	g_autoptr(GBytes) bytes = last.size == sizeof(struct index_summary) ? blob_read(&index->file, last) : NULL;
	const struct index_summary *summary = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
	if (!summary || summary->stamp != stamp(trace))
		return false;
	g_autoptr(GBytes) checkpoints = blob_read(&index->file, summary->checkpoints),
			  damage = blob_read(&index->file, summary->damage),
			  rows = blob_read_deflated(&index->file, summary->rows);
	if (!checkpoints || !damage || !rows)
		return false;

	gsize size;
	index->checkpoints.items = g_bytes_unref_to_data(g_steal_pointer(&checkpoints), &size);
	index->checkpoints.count = size / sizeof *index->checkpoints.items;
	index->extra = summary->extra;
	if (trace->was_read)
		return true;
	trace->was_read = true;
	trace->duration = summary->duration;
	trace->last_line = summary->last_line;
	ARRAY_EACH (checkpoint, index->checkpoints)
		trace->lacks_late_records |= checkpoint->earliest_late != UINT64_MAX;
	const char *flags = g_bytes_get_data(rows, NULL);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		trace->rows[i].works = flags[i] & 1;
		trace->rows[i].reads_uncore = flags[i] & 2;
	}
	repeat_damage(trace, g_bytes_get_data(damage, NULL));
	return true;
}

struct trace_index *index_open_private(struct trace *trace, int fd)
{
	struct trace_index *index = index_new(trace, fd);
	/* In a shared folder, anyone could have put a file there. */
	struct stat status = {0};
	bool is_trusted = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	                  (status.st_uid == geteuid() || status.st_uid == trace->status.st_uid);
	index->file.size = (uint64_t)status.st_size;
	if (!is_trusted || !load(index))
		g_clear_pointer(&index, index_free);
	return index;
}

void index_open(struct trace *trace)
{
	g_autofree char *path = g_strconcat(trace->path, INDEX_SUFFIX, NULL);
	if ((trace->index = index_open_private(trace, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK))))
		trace->index->path = g_steal_pointer(&path);
}

GBytes *index_blob(const struct trace_index *index, struct blob blob, bool is_deflated)
{
	GBytes *bytes = (is_deflated ? blob_read_deflated : blob_read)(&index->file, blob);
	if (!bytes && index->path)
		unlink(index->path);
	return bytes;
}

/* How many checkpoints have a `latest` below that time. */
static size_t count_below(const struct trace_index *index, uint64_t time)
{
	size_t low = 0;
	for (size_t high = index->checkpoints.count; low < high;) {
		size_t middle = (low + high) / 2;
		if (index->checkpoints.items[middle].latest < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t index_before(const struct trace_index *index, uint64_t time)
{
	return MAX(count_below(index, time), 1) - 1;
}

size_t index_after(const struct trace_index *index, uint64_t time)
{
	return count_below(index, MIN(time, UINT64_MAX - 1) + 1);
}

size_t index_restore(const struct trace_index *index, size_t checkpoint, struct model *model, struct row_range rows)
{
	g_autoptr(GBytes) bytes =
		checkpoint ? index_blob(index, index->checkpoints.items[checkpoint].rows, true) : NULL;
	if (bytes)
		checkpoint_restore(model, rows, bytes);
	return bytes ? checkpoint : 0;
}

void index_read(const struct trace_index *index, size_t first, size_t last, uint64_t until, struct record_filter filter,
                record_visitor *visit, void *context)
{
	const struct index_checkpoint *start = &index->checkpoints.items[first], *end = &index->checkpoints.items[last];
	g_autoptr(GBytes) dictionary = start->place.in_member ? index_blob(index, start->dictionary, true) : NULL;
	struct file_part part = {start->place, dictionary, .end = end->place.text, .filter = &filter};
	if (start->place.in_member && !dictionary)
		part.start = (struct file_place){start->place.text, start->place.lines, .skip = start->place.text};

	uint64_t late_end = 0;
	for (size_t i = first; i + 1 < index->checkpoints.count; i++)
		if (index->checkpoints.items[i].earliest_late < end->latest)
			late_end = index->checkpoints.items[i + 1].place.text;
	reader_read_part(index->trace, part, (struct time_window){start->latest, until}, late_end, visit, context);
}
