#include "analyzer/analyses/cfg/levels.h"

bool cfg_level_rests_on(enum cfg_level level, enum cfg_level lower)
{
	return lower == LEVEL_THREAD || (lower <= level && (lower >= LEVEL_CPU) == (level >= LEVEL_CPU));
}

bool cfg_level_holds(enum cfg_level level, enum cfg_level lower)
{
	return cfg_level_rests_on(level, lower) || level == LEVEL_WORKLOAD || level == LEVEL_SYSTEM ||
	       (level == LEVEL_NODE && lower == LEVEL_TASK);
}

static uint32_t cpus_before(const struct trace *trace, uint32_t node)
{
	uint32_t cpus = 0;
	while (node--)
		cpus += trace->node_cpus[node];
	return cpus;
}

static uint32_t node_of_cpu(const struct trace *trace, uint32_t cpu)
{
	uint32_t node = 0;
	for (; cpu >= trace->node_cpus[node]; node++)
		cpu -= trace->node_cpus[node];
	return node;
}

uint32_t cfg_object_count(const struct trace *trace, enum cfg_level level)
{
	const uint32_t counts[LEVEL_COUNT] = {
		trace->row_count, trace->task_count, trace->application_count, 1, 0, trace->node_count, 1};
	return level == LEVEL_CPU ? cpus_before(trace, trace->node_count) : counts[level];
}

struct row_range cfg_object_parts(const struct trace *trace, enum cfg_level level, uint32_t object)
{
	if (level == LEVEL_TASK)
		return (struct row_range){trace->tasks[object].first_row, trace->tasks[object].rows};
	if (level == LEVEL_APPLICATION)
		return (struct row_range){trace->applications[object].first_task, trace->applications[object].tasks};
	if (level == LEVEL_NODE)
		return (struct row_range){cpus_before(trace, object), trace->node_cpus[object]};
	return (struct row_range){0, cfg_object_count(trace, cfg_level_below(level))};
}

static uint32_t usual_cpu(const struct trace *trace, uint32_t row)
{
	const struct trace_task *task = &trace->tasks[trace->rows[row].task];
	uint32_t place = trace->rows[row].thread;
	for (const struct trace_task *other = trace->tasks; other < task; other++)
		place += other->node == task->node ? other->rows : 0;
	return task->cpus ? task->first_cpu - 1 + place % task->cpus : 0;
}

uint32_t cfg_holder(const struct trace *trace, enum cfg_level level, uint32_t object, enum cfg_level higher)
{
	if (level == higher)
		return object;
	if (higher == LEVEL_WORKLOAD || higher == LEVEL_SYSTEM)
		return 0;
	if (higher == LEVEL_CPU)
		return usual_cpu(trace, object);
	if (level == LEVEL_CPU)
		return node_of_cpu(trace, object);
	uint32_t task = level == LEVEL_THREAD ? trace->rows[object].task : object;
	if (higher == LEVEL_NODE)
		return CLAMP(trace->tasks[task].node, 1, trace->node_count) - 1;
	return higher == LEVEL_TASK ? task : trace->tasks[task].application - 1;
}

struct cfg_object_name cfg_object_name(const struct trace *trace, enum cfg_level level, uint32_t object)
{
	struct cfg_object_name name = {""};
	uint32_t first = 0;
	if (level == LEVEL_THREAD || level == LEVEL_TASK || level == LEVEL_CPU) {
		uint32_t holder = cfg_holder(trace, level, object, level + 1);
		name = cfg_object_name(trace, level + 1, holder);
		first = cfg_object_parts(trace, level + 1, holder).first;
	}
	size_t used = strlen(name.text);
	g_snprintf(name.text + used, sizeof name.text - used, used ? ".%u" : "%u", object - first + 1);
	return name;
}
