#include "analyzer/analyses/io_files.h"

#include <math.h>

#include "analyzer/analyses/io_calls.h"

enum { LONGEST_RANK_LIST = 40 };

static const char *const interface_names[] = {[IO_POSIX] = "POSIX", [IO_STDIO] = "stdio", [IO_MPI] = "MPI-IO"};

struct io_sums {
	uint64_t calls[IO_DIRECTIONS], bytes[IO_DIRECTIONS], times[IO_DIRECTIONS];
	uint64_t requests, requested, smallest, largest;
	bool has_nonblocking;
};

/* The major key is the file's value. The minor one has its type in bits 34-63, the interface, and the row in 0-31. */
struct file_use {
	struct map_key key;
	struct io_call call; /* the longest */
	struct io_sums sums;
};

/* The uses of one file through one interface. */
struct file_total {
	const struct file_use *first, *end;
	struct io_sums sums;
	uint64_t longest; /* the time of the slowest thread */
};

static uint64_t sum_of(const uint64_t *directions)
{
	return directions[IO_OTHER] + directions[IO_READ] + directions[IO_WRITE];
}

static void add_sums(struct io_sums *sum, const struct io_sums *more)
{
	for (int i = 0; i < IO_DIRECTIONS; i++) {
		sum->calls[i] += more->calls[i];
		sum->bytes[i] += more->bytes[i];
		sum->times[i] += more->times[i];
	}
	if (more->requests)
		sum->smallest = sum->requests ? MIN(sum->smallest, more->smallest) : more->smallest;
	sum->largest = MAX(sum->largest, more->largest);
	sum->requests += more->requests;
	sum->requested += more->requested;
	sum->has_nonblocking |= more->has_nonblocking;
}

static void add_call(void *context, const struct io_call *call)
{
	struct file_use *use = map_get(&((struct io_files *)context)->uses, (uint64_t)call->file.value,
	                               (uint64_t)call->file.type << 34 | (uint64_t)call->interface << 32 | call->row);
	if (!use)
		return;
	bool transfers = call->direction != IO_OTHER && call->requested >= 0;
	uint64_t size = transfers ? (uint64_t)call->requested : 0;
	struct io_sums one = {.requests = transfers, size, size, size, call->is_nonblocking};
	one.calls[call->direction] = 1;
	one.bytes[call->direction] = transfers ? (uint64_t)call->moved : 0;
	one.times[call->direction] = call->time;
	if (call->time >= use->call.time)
		use->call = *call;
	add_sums(&use->sums, &one);
}

struct io_files *io_files_attach(struct model *model)
{
	struct io_files *files = model_alloc(model, sizeof *files);
	*files = (struct io_files){model->trace, MAP_WITH(&model->pool, struct file_use, IO_FILES_LIMIT + 1)};
	io_calls_attach(model, add_call, files);
	return files;
}

static int compare_uses(const void *a, const void *b)
{
	const struct map_key *first = a, *second = b;
	return first->major != second->major ? (first->major > second->major) - (first->major < second->major)
	                                     : (first->minor > second->minor) - (first->minor < second->minor);
}

static int compare_times(const void *a, const void *b)
{
	uint64_t first = sum_of(((const struct file_total *)a)->sums.times),
		 second = sum_of(((const struct file_total *)b)->sums.times);
	return (first < second) - (first > second);
}

static GArray *sum_by_file(struct io_files *files)
{
	GArray *totals = g_array_new(FALSE, FALSE, sizeof(struct file_total));
	if (files->uses.count)
		qsort(files->uses.items, files->uses.count, sizeof(struct file_use), compare_uses);
	struct file_total *total = NULL;
	MAP_EACH (const struct file_use, use, &files->uses) {
		if (!total || use->key.major != total->first->key.major ||
		    use->key.minor >> 32 != total->first->key.minor >> 32) {
			g_array_append_vals(totals, &(struct file_total){.first = use}, 1);
			total = &g_array_index(totals, struct file_total, totals->len - 1);
		}
		total->end = use + 1;
		total->longest = MAX(total->longest, sum_of(use->sums.times));
		add_sums(&total->sums, &use->sums);
	}
	g_array_sort(totals, compare_times);
	return totals;
}

/* Adds the number of ranks, and their list such as 0-3,8. A long list ends in dots. */
static void add_ranks(const struct trace *trace, const struct file_total *total, struct table *table)
{
	g_autoptr(GString) list = g_string_new(NULL);
	uint64_t count = 0;
	for (const struct file_use *use = total->first; use < total->end;) {
		uint32_t first = trace->rows[use->call.row].task, last = first;
		for (; use < total->end && trace->rows[use->call.row].task <= last + 1; use++)
			last = trace->rows[use->call.row].task;
		count += last - first + 1;
		if (list->len < LONGEST_RANK_LIST)
			g_string_append_printf(list, first == last ? ",%u" : ",%u-%u", first, last);
		else if (!g_str_has_suffix(list->str, "..."))
			g_string_append(list, ",...");
	}
	table_count(table, count);
	table_text(table, list->str + 1);
}

#define SUM_COLUMNS(heading)                                                                                          \
	{"calls", heading("Calls"), UNIT_NONE}, {"reads", NULL, UNIT_NONE}, {"writes", NULL, UNIT_NONE},              \
		{"bytes_read", heading("Read"), UNIT_SIZE}, {"bytes_written", heading("Written"), UNIT_SIZE},         \
		{"time_ns", heading("Time"), UNIT_TIME}, {"read_ns", NULL, UNIT_TIME}, {"write_ns", NULL, UNIT_TIME}, \
		{"other_ns", heading("Of it, other"), UNIT_TIME}, {"min_request", heading("Smallest"), UNIT_SIZE},    \
		{"mean_request", heading("Mean"), UNIT_SIZE},                                                         \
	{                                                                                                             \
		"max_request", heading("Largest"), UNIT_SIZE                                                          \
	}
#define SHOWN(heading) heading
#define HIDDEN(heading) NULL

static void add_cells(struct table *table, const struct io_sums *sums)
{
	const uint64_t cells[] = {sum_of(sums->calls),  sums->calls[IO_READ],  sums->calls[IO_WRITE],
	                          sums->bytes[IO_READ], sums->bytes[IO_WRITE], sum_of(sums->times),
	                          sums->times[IO_READ], sums->times[IO_WRITE], sums->times[IO_OTHER]};
	const uint64_t sizes[] = {sums->smallest, sums->requested / MAX(sums->requests, 1), sums->largest};
	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		table_count(table, cells[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
		if (sums->requests)
			table_count(table, sizes[i]);
		else
			table_text(table, NULL);
}

size_t io_files_tabulate(struct io_files *files, size_t most, struct table *threads, struct table *totals)
{
	static const struct column by_thread[] = {
		{.key = "task"}, {.key = "thread"}, {.key = "file"}, {.key = "interface"}, SUM_COLUMNS(HIDDEN)};
	static const struct column by_file[] = {{"interface", "Interface", UNIT_NONE},
	                                        {.key = "rank_count"},
	                                        {"ranks", "Ranks", UNIT_NONE},
	                                        SUM_COLUMNS(SHOWN),
	                                        {.key = "max_ns"},
	                                        {"bandwidth", "Bandwidth", UNIT_RATE},
	                                        {"file", "File", UNIT_NONE}};
	if (threads)
		*threads = TABLE_OF(by_thread);
	*totals = TABLE_OF(by_file);
	g_autoptr(GArray) all = sum_by_file(files);
	for (guint i = 0; i < MIN(all->len, most); i++) {
		const struct file_total *total = &g_array_index(all, struct file_total, i);
		const char *interface = interface_names[total->first->call.interface];
		g_autofree char *name = io_file_name(files->trace, total->first->call.file);
		for (const struct file_use *use = total->first; threads && use < total->end; use++) {
			table_count(threads, files->trace->rows[use->call.row].task + 1);
			table_count(threads, files->trace->rows[use->call.row].thread + 1);
			table_text(threads, name);
			table_text(threads, interface);
			add_cells(threads, &use->sums);
		}
		uint64_t bytes = sum_of(total->sums.bytes);
		table_text(totals, interface);
		add_ranks(files->trace, total, totals);
		add_cells(totals, &total->sums);
		table_count(totals, total->longest);
		table_real(totals, bytes && total->longest && !total->sums.has_nonblocking
		                           ? round(1e9 * (double)bytes / (double)total->longest)
		                           : NAN);
		table_text(totals, name);
	}
	return all->len - MIN(all->len, most);
}

GArray *io_files_longest_calls(struct io_files *files, size_t most)
{
	g_autoptr(GArray) all = sum_by_file(files);
	GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct io_call));
	for (guint i = 0; i < MIN(all->len, most); i++) {
		const struct file_total *total = &g_array_index(all, struct file_total, i);
		const struct file_use *longest = total->first;
		for (const struct file_use *use = longest; use < total->end; use++)
			longest = use->call.time > longest->call.time ? use : longest;
		g_array_append_val(calls, longest->call);
	}
	return calls;
}
