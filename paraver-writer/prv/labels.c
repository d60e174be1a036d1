#include "paraver-writer/prv/labels.h"

#include <inttypes.h>

static const char pcf_start[] = "DEFAULT_OPTIONS\n\n"
				"LEVEL               THREAD\n"
				"UNITS               NANOSEC\n"
				"LOOK_BACK           100\n"
				"SPEED               1\n"
				"FLAG_ICONS          ENABLED\n"
				"NUM_OF_STATE_COLORS 1000\n"
				"YMAX_SCALE          37\n\n"
				"DEFAULT_SEMANTIC\n\n"
				"THREAD_FUNC          State As Is\n\n"
				"STATES\n"
#define STATE(name, number, label, ...) #number "    " label "\n"
#include "events/states.def"
#undef STATE
				"\nSTATES_COLOR\n"
#define STATE(name, number, label, red, green, blue) #number "    {" #red "," #green "," #blue "}\n"
#include "events/states.def"
#undef STATE
	;

/* A further type of a call stack, `level` after its first. */
static void write_level(struct worker *worker, struct bytes *text, uint32_t first, uint32_t level)
{
	bytes_print(&worker->allocator, text, "0   %u   ", first + level);
	if (first == TYPE_CALLER || first == TYPE_CALLER_LINE)
		bytes_print(&worker->allocator, text, "Caller %sat level %u\n", first == TYPE_CALLER ? "" : "line ",
		            level + 1);
	else
		bytes_print(&worker->allocator, text, "Sampled %sfunctions (depth %u)\n",
		            first == TYPE_SAMPLE ? "" : "lines ", level);
}

/* Writes the type whose catalog start at `first`. BasicAnalysis looks for three spaces before the number. */
static void write_type(struct run *run, struct bytes *text, size_t first)
{
	const struct catalog *catalog = &run->catalog;
	struct worker *worker = &run->worker;
	uint32_t type = catalog_at(catalog, first).type;
	const struct type_row *known = type_row(type);
	const char *label = known->label;

	size_t i = first + 1;
	for (; i < catalog_count(catalog) && catalog_at(catalog, i).type == type &&
	       catalog_at(catalog, i).kind == CATALOG_TYPE_LABEL;
	     i++)
		label = label || !*catalog_at(catalog, i).text ? label : catalog_at(catalog, i).text;
	if (label)
		bytes_print(&worker->allocator, text, "\nEVENT_TYPE\n0   %u   %s\n", type, label);
	else
		bytes_print(&worker->allocator, text, "\nEVENT_TYPE\n0   %u   Event type %u\n", type, type);
	for (uint32_t level = 1; i < catalog_count(catalog) && catalog_at(catalog, i).type == type &&
	                         catalog_at(catalog, i).kind == CATALOG_LEVELS;
	     i++)
		for (; level < catalog_at(catalog, i).value; level++)
			write_level(worker, text, type, level);

	if (known->zero_label || (i < catalog_count(catalog) && catalog_at(catalog, i).type == type))
		bytes_print(&worker->allocator, text, "VALUES\n");
	if (known->zero_label)
		bytes_print(&worker->allocator, text, "0 %s\n", known->zero_label);
	for (; i < catalog_count(catalog) && catalog_at(catalog, i).type == type; i++)
		if (*catalog_at(catalog, i).text || catalog_at(catalog, i).kind == CATALOG_NUMBERED_LABEL)
			bytes_print(&worker->allocator, text, "%" PRId64 " %s\n", catalog->numbers[i],
			            *catalog_at(catalog, i).text ? catalog_at(catalog, i).text : "(unnamed)");
}

void labels_pcf(struct run *run, struct bytes *text)
{
	bytes_print(&run->worker.allocator, text, "%s", pcf_start);
	/* BasicAnalysis sees no OpenMP in a trace that declares user functions first. */
	for (int last = 0; last < 2; last++) {
		for (size_t i = 0; i < catalog_count(&run->catalog); i++) {
			struct catalog_entry entry = catalog_at(&run->catalog, i);
			bool is_user = entry.type == TYPE_USER_FUNCTION || entry.type == TYPE_USER_FUNCTION_LINE;
			if (entry.kind == CATALOG_TYPE_OCCURS && entry.type && is_user == last)
				write_type(run, text, i);
		}
	}
}

static size_t first_entry(const struct catalog *catalog, enum catalog_kind kind)
{
	size_t i = 0;
	while (i < catalog_count(catalog) && catalog_at(catalog, i).kind != kind)
		i++;
	return i;
}

static void write_threads(struct run *run, struct bytes *text)
{
	const struct catalog *catalog = &run->catalog;
	size_t labelled = first_entry(catalog, CATALOG_ROW_LABEL);
	bytes_print(&run->worker.allocator, text, "\nLEVEL THREAD SIZE %u\n", run->row_count);
	for (uint32_t task = 0; task < run->task_count; task++) {
		for (uint32_t thread = 0; thread < run->tasks[task].rows; thread++) {
			struct catalog_entry entry = labelled < catalog_count(catalog) ? catalog_at(catalog, labelled)
			                                                               : (struct catalog_entry){0};
			if (entry.kind == CATALOG_ROW_LABEL && entry.value == ((uint64_t)task << 32 | thread)) {
				bytes_print(&run->worker.allocator, text, "%s\n", entry.text);
				labelled++;
			} else {
				bytes_print(&run->worker.allocator, text, "THREAD 1.%u.%u\n", task + 1, thread + 1);
			}
		}
	}
}

void labels_row(struct run *run, struct bytes *text)
{
	struct worker *worker = &run->worker;
	size_t hosts = first_entry(&run->catalog, CATALOG_HOST);
	int width = 1;
	for (uint32_t rest = run->row_count; rest >= 10; rest /= 10)
		width++;

	bytes_print(&worker->allocator, text, "LEVEL CPU SIZE %u\n", run->row_count);
	for (uint32_t node = 0, cpu = 1; node < run->node_count; node++)
		for (uint32_t i = 0; i < run->node_rows[node]; i++)
			bytes_print(&worker->allocator, text, "%0*u.%s\n", width, cpu++,
			            catalog_at(&run->catalog, hosts + node).text);
	bytes_print(&worker->allocator, text, "\nLEVEL NODE SIZE %u\n", run->node_count);
	for (uint32_t node = 0; node < run->node_count; node++)
		bytes_print(&worker->allocator, text, "%s\n", catalog_at(&run->catalog, hosts + node).text);
	write_threads(run, text);

	if (run->task_count < run->rank_count) {
		bytes_print(&worker->allocator, text, "\nLEVEL TASK SIZE %u\n", run->task_count);
		for (uint32_t task = 0; task < run->task_count; task++)
			bytes_print(&worker->allocator, text, "RANK %u\n", run->tasks[task].rank);
	}
}
