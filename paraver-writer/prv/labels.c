#include "paraver-writer/prv/labels.h"

#include <stdio.h>

#include "paraver-writer/prv/syntax.h"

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

/* The type for one level of a call stack. `first` is the type of level 0. */
static void write_level(const struct allocator *memory, struct bytes *text, uint32_t first, uint32_t level)
{
	if (first == TYPE_CALLER || first == TYPE_CALLER_LINE)
		bytes_print(memory, text, PCF_TYPE_LINE("Caller %sat level %u"), first + level,
		            first == TYPE_CALLER ? "" : "line ", level + 1);
	else
		bytes_print(memory, text, PCF_TYPE_LINE("Sampled %sfunctions (depth %u)"), first + level,
		            first == TYPE_SAMPLE ? "" : "lines ", level);
}

/* Writes a type, which is not 0, from its entries. Those start at `index` and are sorted by kind. */
static void write_type(const struct catalog *catalog, struct bytes *text, size_t index)
{
	const struct allocator *memory = &catalog->worker->allocator;
	uint32_t type = catalog_at(catalog, index).type;
	const struct type_row *known = type_row(type);
	const char *label = known->label;

	struct catalog_entry entry = catalog_at(catalog, ++index);
	for (; entry.type == type && entry.kind == CATALOG_TYPE_LABEL; entry = catalog_at(catalog, ++index))
		label = label || !*entry.text ? label : entry.text;
	if (label)
		bytes_print(memory, text, PCF_TYPE_HEADING PCF_TYPE_LINE("%s"), type, label);
	else
		bytes_print(memory, text, PCF_TYPE_HEADING PCF_TYPE_LINE("Event type %u"), type, type);
	for (uint32_t level = 1; entry.type == type && entry.kind == CATALOG_LEVELS;
	     entry = catalog_at(catalog, ++index))
		for (; level < entry.value; level++)
			write_level(memory, text, type, level);

	if (known->zero_label || entry.type == type)
		bytes_print(memory, text, "VALUES\n");
	if (known->zero_label)
		bytes_print(memory, text, "0 %s\n", known->zero_label);
	for (; entry.type == type; entry = catalog_at(catalog, ++index))
		if (*entry.text || entry.kind == CATALOG_NUMBERED_LABEL)
			bytes_print(memory, text, "%" PRId64 " %s\n", catalog->numbers[index],
			            *entry.text ? entry.text : "(unnamed)");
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
				write_type(&run->catalog, text, i);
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
	bytes_print(&run->worker.allocator, text, "\n" ROW_LEVEL_LINE("THREAD"), run->row_count);
	for (uint32_t task = 0; task < run->task_count; task++) {
		for (uint32_t thread = 0; thread < run->tasks[task].rows; thread++) {
			struct catalog_entry entry = catalog_at(catalog, labelled);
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
	const struct allocator *memory = &run->worker.allocator;
	size_t hosts = first_entry(&run->catalog, CATALOG_HOST);
	int width = snprintf(NULL, 0, "%u", run->row_count);

	bytes_print(memory, text, ROW_LEVEL_LINE("CPU"), run->row_count);
	for (uint32_t node = 0, cpu = 1; node < run->node_count; node++)
		for (uint32_t i = 0; i < run->node_rows[node]; i++)
			bytes_print(memory, text, "%0*u.%s\n", width, cpu++,
			            catalog_at(&run->catalog, hosts + node).text);
	bytes_print(memory, text, "\n" ROW_LEVEL_LINE("NODE"), run->node_count);
	for (uint32_t node = 0; node < run->node_count; node++)
		bytes_print(memory, text, "%s\n", catalog_at(&run->catalog, hosts + node).text);
	write_threads(run, text);

	if (run->task_count < run->rank_count) {
		bytes_print(memory, text, "\n" ROW_LEVEL_LINE("TASK"), run->task_count);
		for (uint32_t task = 0; task < run->task_count; task++)
			bytes_print(memory, text, "RANK %u\n", run->tasks[task].rank);
	}
}
