#include "analyzer/analyses/cfg/configuration.h"

#include <math.h>

#include "analyzer/analyses/cfg/sections.h"
#include "analyzer/read/append.h"
#include "analyzer/read/labels.h"

static const char *const level_names[LEVEL_COUNT + 1] = {"thread", "task", "appl", "workload", "cpu", "node", "system"};
static const char *const filter_names[FILTER_KINDS] = {"evt_type", "evt_value", "from_obj",
                                                       "to_obj",   "tag_msg",   "size_msg"};

/* A window is read only if it is used, so that what other windows need does not matter. */
struct cfg_reader {
	const struct trace *trace;
	struct cfg_file file;
	GPtrArray *sections;                            /* of the windows that have been passed */
	const struct cfg_window *read[CFG_MAX_WINDOWS]; /* by their place in `sections` */
};

bool cfg_filter_passes(const struct cfg_filter *filter, double number)
{
	const struct cfg_parameter *numbers = &filter->numbers;
	if (filter->test == PASS_ALL || filter->test == PASS_NONE)
		return filter->test == PASS_ALL;
	if (filter->test == PASS_BETWEEN)
		return numbers->count && number >= numbers->items[0] && number <= numbers->items[numbers->count > 1];
	for (const double *other = numbers->items; other < numbers->items + numbers->count; other++)
		if (filter->test == PASS_BELOW   ? number < *other
		    : filter->test == PASS_ABOVE ? number > *other
		                                 : number == *other)
			return filter->test != PASS_UNEQUAL;
	return filter->test == PASS_UNEQUAL;
}

static const char *join(const struct cfg_section *section, const char *first, const char *second)
{
	char *key = g_strjoin(" ", first, second, NULL);
	g_ptr_array_add(section->memory, key);
	return key;
}

/* Takes a count and that many numbers from the start of a list. */
static struct cfg_parameter take_counted(const struct cfg_section *section, const char *key, struct cfg_parameter *list)
{
	if (!list->count)
		return *list;
	if (!(list->items[0] >= 0 && list->items[0] < (double)list->count))
		section_fail(section, key, "a list is shorter than its count");
	struct cfg_parameter taken = {list->items + 1, (size_t)list->items[0]};
	*list = (struct cfg_parameter){taken.items + taken.count, list->count - 1 - taken.count};
	return taken;
}

static void read_parameters(const struct cfg_section *section, const char *place, const char *name,
                            struct cfg_parameter *parameters)
{
	const char *key = join(section, join(section, "window_semantic_module", place), name);
	struct cfg_parameter list = section_numbers(section, key);
	if (list.count)
		list = (struct cfg_parameter){list.items + 1, list.count - 1};
	for (size_t i = 0; i < FUNCTION_PARAMETERS; i++)
		parameters[i] = take_counted(section, key, &list);
}

static struct cfg_call read_call(const struct cfg_section *section, const char *place)
{
	bool is_thread = g_str_equal(place, "thread");
	const char *key = join(section, is_thread ? "window_selected_functions" : "window_compose_functions", place);
	const char *name = section_text(section, key, is_thread ? "State As Is" : "As Is");
	struct cfg_call call = {.function = (is_thread ? cfg_thread_function : cfg_compose_function)(name)};
	if (!call.function)
		section_fail(section, key, "the %s function '%s' is not supported", is_thread ? "thread" : "compose",
		             name);
	read_parameters(section, place, name, call.parameters);
	return call;
}

struct label_search {
	const char *label;
	double *number;
};

static void match_value(void *context, G_GNUC_UNUSED uint32_t type, int64_t value, const char *label)
{
	const struct label_search *search = context;
	if (g_str_equal(label, search->label))
		*search->number = (double)value;
}

/* A label that the trace has takes the place of its number. Of two types with one label, the higher wins. */
static void apply_labels(const struct cfg_section *section, const struct trace *trace, struct cfg_window *window,
                         enum cfg_filter_kind kind)
{
	g_auto(GStrv) pieces = g_strsplit(section_text(section,
	                                               kind == FILTER_TYPE ? "window_filter_module evt_type_label"
	                                                                   : "window_filter_module evt_value_label",
	                                               ""),
	                                  "\"", 0);
	g_autoptr(GArray) types = labels_types(trace->labels);
	const struct cfg_parameter *numbers = &window->filters[kind].numbers;
	for (size_t i = 0; i < MIN(numbers->count, g_strv_length(pieces) / 2); i++) {
		struct label_search search = {pieces[2 * i + 1], &numbers->items[i]};
		for (guint j = 0; j < types->len && !g_str_equal(search.label, "Unknown"); j++) {
			uint32_t type = g_array_index(types, uint32_t, j);
			if (kind == FILTER_TYPE)
				match_value(&search, 0, type, labels_type(trace->labels, type));
			else if (cfg_filter_passes(&window->filters[FILTER_TYPE], type))
				labels_each_value(trace->labels, type, match_value, &search);
		}
	}
}

static void read_filters(const struct cfg_section *section, const struct trace *trace, struct cfg_window *window)
{
	static const char *const tests[] = {"All", "None", "=", "!=", "<", ">", "[x,y]", NULL};
	static const char *const pairs[] = {"window_comm_typeval", "window_comm_fromto", "window_comm_tagsize"};
	for (enum cfg_filter_kind kind = 0; kind < FILTER_KINDS; kind++) {
		const char *key = join(section, "window_filter_module", filter_names[kind]);
		struct cfg_parameter list = section_numbers(section, key);
		window->filters[kind] = (struct cfg_filter){
			section_choice(section, join(section, "window_selected_functions", filter_names[kind]), tests),
			take_counted(section, key, &list)};
		window->wants_either[kind / 2] = !section_flag(section, pairs[kind / 2], true);
		if (kind <= FILTER_VALUE)
			apply_labels(section, trace, window, kind);
	}

	window->is_logical = section_flag(section, "window_logical_filtered", true);
	window->is_physical = section_flag(section, "window_physical_filtered", false);
	window->passes_within_node = section_flag(section, "window_intracomms_enabled", true);
	window->passes_between_nodes = section_flag(section, "window_intercomms_enabled", true);
	enum mark_kind marks = window->thread.function->marks;
	if (marks < MARK_SENT_COUNT && marks != MARK_EVENT_BYTES)
		return;
	section_choice(section, "window_selected_functions bw_msg", (const char *[]){"All", NULL});
	if (window->is_logical && window->is_physical)
		section_fail(section, "window_physical_filtered",
		             "'%s' is supported for logical or physical messages, but not both at once",
		             window->thread.function->name);
}

static void read_level_function(const struct cfg_section *section, struct cfg_window *window, enum cfg_level level)
{
	const char *key = join(section, "window_selected_functions", level_names[level]);
	const char *name = section_text(section, key, level == LEVEL_CPU ? "Active Thd" : "Adding");
	if (level == LEVEL_CPU) {
		window->cpu.function = cfg_cpu_function(name);
		read_parameters(section, "cpu", name, window->cpu.parameters);
	}
	if (level == LEVEL_CPU ? !window->cpu.function : !(window->level_functions[level] = cfg_level_function(name)))
		section_fail(section, key, "the level function '%s' is not supported", name);
}

static void check_machine(const struct cfg_section *section, const struct trace *trace)
{
	for (uint32_t node = 0; node < trace->node_count; node++)
		if (!trace->node_cpus[node])
			section_fail(section, "window_level", "this level needs CPUs, and node %u of %s has none",
			             node + 1, trace->path);
	if (!trace->node_count || cfg_object_count(trace, LEVEL_CPU) > TRACE_MAX_ROWS)
		section_fail(section, "window_level",
		             "this level needs a trace that declares from 1 to %d CPUs, which %s does not",
		             TRACE_MAX_ROWS, trace->path);
}

static void read_levels(const struct cfg_section *section, const struct trace *trace, struct cfg_window *window)
{
	window->level = section_choice(section, "window_level", level_names);
	if (!cfg_level_rests_on(window->level, window->base_level))
		window->level = window->base_level;
	if (window->level >= LEVEL_CPU)
		check_machine(section, trace);
	for (enum cfg_level level = window->level;; level = cfg_level_below(level)) {
		g_autofree char *place = g_strconcat("compose_", level_names[level], NULL);
		window->composes[level] = read_call(section, place);
		if (level == window->base_level)
			break;
		read_level_function(section, window, level);
	}
	window->composes[LEVEL_COUNT] = read_call(section, "topcompose2");
	window->composes[LEVEL_COUNT + 1] = read_call(section, "topcompose1");
	const char *extra = "window_compose_functions extratopcompose1";
	if (section_text(section, extra, NULL))
		section_fail(section, extra, "an extra top compose function, '%s', is not supported",
		             section_text(section, extra, NULL));
	struct cfg_parameter part[FUNCTION_PARAMETERS];
	read_parameters(section, "task", "Thread i", part);
	window->chosen_part = part->count ? part->items[0] : 1;
}

static const struct cfg_window *read_window(struct cfg_reader *reader, guint index);

/* Finds the window with that ID among the first `count`. */
static const struct cfg_window *find_window(struct cfg_reader *reader, const struct cfg_section *user, const char *key,
                                            double id, guint count)
{
	while (count--)
		if (section_number(reader->sections->pdata[count], "window_id", count + 1) == id)
			return read_window(reader, count);
	section_fail(user, key, "%s does not name an earlier window", key);
}

static void read_operands(struct cfg_reader *reader, guint index, struct cfg_window *window)
{
	const struct cfg_section *section = reader->sections->pdata[index];
	const char *name = section_text(section, "window_operation", "product");
	if (!(window->operation = cfg_derived_function(name)))
		section_fail(section, "window_operation", "the operation '%s' is not supported", name);
	struct cfg_parameter ids = section_numbers(section, "window_identifiers"),
			     factors = section_numbers(section, "window_factors");
	if (ids.count != 2 || (factors.count && factors.count != 2))
		section_fail(section, ids.count != 2 ? "window_identifiers" : "window_factors",
		             "a composed window needs two windows and two factors");
	struct cfg_parameter shifts = section_numbers(section, "window_shifts");
	for (size_t i = 0; i < shifts.count; i++)
		if (shifts.items[i] != 0)
			section_fail(section, "window_shifts", "a shift of an operand is not supported");
	for (size_t i = 0; i < 2; i++) {
		window->operands[i] = find_window(reader, section, "window_identifiers", ids.items[i], index);
		window->factors[i] = factors.count ? factors.items[i] : 1;
		window->size += window->operands[i]->size;
	}
	if (window->size > CFG_MAX_WINDOWS)
		section_fail(section, "window_identifiers", "this is made of more than %d windows, which is the limit",
		             CFG_MAX_WINDOWS);
	enum cfg_level first = window->operands[0]->level, second = window->operands[1]->level;
	window->base_level = cfg_level_holds(second, first) ? first : second;
	if (!cfg_level_holds(first, window->base_level))
		section_fail(section, "window_identifiers",
		             "a window of level %s cannot be combined with one of level %s", level_names[first],
		             level_names[second]);
}

/* As a share of the trace's duration. The first key has the trace's own unit, and a time beyond its end is `absent`. */
static double read_time(const struct cfg_section *section, const struct trace *trace, const char *const *keys,
                        double absent)
{
	const char *key = section_last_key(section, keys);
	if (key != keys[0])
		return section_number(section, key, absent);
	double share = section_number(section, key, INFINITY) * (double)trace->unit / (double)trace->duration;
	return share < 1 ? share : absent;
}

static const struct cfg_window *read_window(struct cfg_reader *reader, guint index)
{
	static const char *const begins[] = {"window_begin_time", "window_begin_time_relative", NULL};
	static const char *const ends[] = {"window_stop_time", "window_scale_relative", "window_end_time_relative",
	                                   NULL};
	static const char *const units[] = {"Microseconds", "Nanoseconds", "Milliseconds", "Seconds",
	                                    "Minutes",      "Hours",       "Days",         NULL};
	static const double nanoseconds[] = {1e3, 1, 1e6, 1e9, 60e9, 3600e9, 86400e9};
	if (reader->read[index])
		return reader->read[index];
	const struct cfg_section *section = reader->sections->pdata[index];
	struct cfg_window *window = g_new(struct cfg_window, 1);
	g_ptr_array_add(section->memory, window);
	unsigned unit = section_choice(section, "window_units", units);
	*window =
		(struct cfg_window){section_text(section, "window_name", ""),
	                            .unit = nanoseconds[unit],
	                            .unit_name = units[unit],
	                            .begin = read_time(section, reader->trace, begins, 0),
	                            .end = read_time(section, reader->trace, ends, 1),
	                            .has_gradient = !section_flag(section, "window_noncolor_mode", true) ||
	                                            !strstr(section_text(section, "window_color_mode", "code"), "code"),
	                            .size = 1};
	if (section_choice(section, "window_type", (const char *[]){"single", "composed", NULL})) {
		read_operands(reader, index, window);
	} else {
		window->thread = read_call(section, "thread");
		read_filters(section, reader->trace, window);
	}
	read_levels(section, reader->trace, window);
	g_ptr_array_add(reader->file.windows, window);
	return reader->read[index] = window;
}

static const struct cfg_window *read_use(struct cfg_reader *reader, const struct cfg_section *table, const char *key)
{
	return find_window(reader, table, key, section_number(table, key, NAN), reader->sections->len);
}

/* The keys are those of the window, of whether the range is computed, and of the minimum, maximum and step. */
static struct cfg_axis read_axis(struct cfg_reader *reader, const struct cfg_section *table, const char *const keys[5])
{
	struct cfg_axis axis = {read_use(reader, table, keys[0]), section_flag(table, keys[1], true),
	                        section_number(table, keys[2], 0), section_number(table, keys[3], 0),
	                        .step = section_number(table, keys[4], 1)};
	if (!axis.is_automatic && !(axis.step > 0 && (axis.most - axis.least) / axis.step < INT32_MAX))
		section_fail(table, keys[4], "%s must be above 0, and give fewer than 2^31 columns", keys[4]);
	return axis;
}

/* What later versions of Paraver have added for the columns. */
static void read_column_options(const struct cfg_section *table, struct cfg_axis *axis)
{
	axis->keeps_step = section_flag(table, "Analyzer2D.UseFixedDelta", false) && axis->step > 0;
	axis->may_start_at_zero = section_flag(table, "Analyzer2D.ComputeYScaleZero", false);
	double count = section_number(table, "Analyzer2D.NumColumns", 0);
	if (!axis->keeps_step && count >= 1 && count < INT32_MAX && axis->most > axis->least)
		axis->step = (axis->most - axis->least) / count;
}

/* The control window's filters choose the messages. Those of a composed window are its first operand's. */
static const struct cfg_window *add_message_window(struct cfg_reader *reader, const struct cfg_section *section,
                                                   const struct cfg_table *table)
{
	const struct cfg_window *control = table->columns.window;
	if (control->level >= LEVEL_CPU)
		section_fail(section, "Analyzer2D.Statistic", "the statistic '%s' is not supported at the level %s",
		             table->statistic->name, level_names[control->level]);
	while (control->operation)
		control = control->operands[0];
	struct cfg_window *window = g_memdup2(control, sizeof *control);
	window->thread.function = table->statistic->of_messages;
	g_ptr_array_add(section->memory, window);
	g_ptr_array_add(reader->file.windows, window);
	return window;
}

static struct cfg_table read_table(struct cfg_reader *reader, const struct cfg_section *section)
{
	static const char *const columns[] = {"Analyzer2D.ControlWindow", "Analyzer2D.ComputeYScale",
	                                      "Analyzer2D.Minimum", "Analyzer2D.Maximum", "Analyzer2D.Delta"};
	static const char *const planes[] = {"Analyzer2D.3D_ControlWindow", "Analyzer3D.ComputeYScale",
	                                     "Analyzer2D.3D_Minimum", "Analyzer2D.3D_Maximum", "Analyzer2D.3D_Delta"};
	const char *statistic = section_text(section, "Analyzer2D.Statistic", "Time");
	unsigned limits = section_choice(section, "Analyzer2D.AnalysisLimits",
	                                 (const char *[]){"Alltrace", "Allwindow", "Region", NULL});
	struct cfg_table table = {section_text(section, "Analyzer2D.Name", ""), cfg_statistic(statistic),
	                          .columns = read_axis(reader, section, columns), .is_of_whole_trace = limits != 1};
	read_column_options(section, &table.columns);
	if (!table.statistic)
		section_fail(section, "Analyzer2D.Statistic", "the statistic '%s' is not supported", statistic);
	table.data = section_text(section, "Analyzer2D.DataWindow", NULL)
	                     ? read_use(reader, section, "Analyzer2D.DataWindow")
	                     : table.columns.window;
	if (section_text(section, planes[0], NULL))
		table.planes = read_axis(reader, section, planes);
	if (table.statistic->of_messages)
		table.messages = add_message_window(reader, section, &table);
	enum cfg_level level = table.columns.window->level;
	if (!cfg_level_holds(table.data->level, level) ||
	    (table.planes.window && !cfg_level_holds(table.planes.window->level, level)))
		section_fail(section, columns[0],
		             "a table's other windows cannot be of a lower level than its control window");
	return table;
}

struct cfg_file configuration_read(const char *path, const struct trace *trace)
{
	g_autoptr(GPtrArray) windows = g_ptr_array_new();
	struct cfg_reader reader = {
		trace, {.windows = g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)}, .sections = windows};
	g_autoptr(GPtrArray) sections = sections_read(path, reader.file.memory);
	for (guint i = 0; i < sections->len; i++) {
		struct cfg_section *section = sections->pdata[i];
		if (i == CFG_MAX_WINDOWS)
			section_fail(section, "", "there are more than %d windows and tables, which is the limit",
			             CFG_MAX_WINDOWS);
		if (!section->is_table) {
			g_ptr_array_add(windows, section);
			continue;
		}
		struct cfg_table table = read_table(&reader, section);
		*ARRAY_APPEND(reader.file.tables) = table;
	}
	if (!reader.file.tables.count)
		reader.file.timeline = read_window(&reader, windows->len - 1);
	return reader.file;
}

void configuration_clear(struct cfg_file *file)
{
	g_free(file->tables.items);
	g_ptr_array_unref(file->windows);
	g_ptr_array_unref(file->memory);
}
