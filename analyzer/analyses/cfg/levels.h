/* levels.h: Paraver's two hierarchies of objects: a program's threads, tasks and applications, and a machine's CPUs and
 * nodes. Objects are numbered from 0 within their level. */
#ifndef ANALYZER_ANALYSES_CFG_LEVELS_H
#define ANALYZER_ANALYSES_CFG_LEVELS_H

#include "analyzer/read/trace.h"

enum cfg_level {
	LEVEL_THREAD,
	LEVEL_TASK,
	LEVEL_APPLICATION,
	LEVEL_WORKLOAD,
	LEVEL_CPU,
	LEVEL_NODE,
	LEVEL_SYSTEM,
	LEVEL_COUNT
};

/* The level whose values make those of a level other than LEVEL_THREAD. */
static inline enum cfg_level cfg_level_below(enum cfg_level level)
{
	return level == LEVEL_CPU || level == LEVEL_THREAD ? LEVEL_THREAD : level - 1;
}

/* Whether going down from `level` leads to `lower`, or they are the same. */
bool cfg_level_rests_on(enum cfg_level level, enum cfg_level lower);

/* Whether each object of `lower` lies within one of `level`. */
bool cfg_level_holds(enum cfg_level level, enum cfg_level lower);

uint32_t cfg_object_count(const struct trace *trace, enum cfg_level level);

/* An object's parts, in the level below. Not for a CPU, whose threads change. */
struct row_range cfg_object_parts(const struct trace *trace, enum cfg_level level, uint32_t object);

/* The object of a higher level, or of the same, that holds an object. A thread's CPU is the one that tracers give it, which
 * has its place among the node's threads. */
uint32_t cfg_holder(const struct trace *trace, enum cfg_level level, uint32_t object, enum cfg_level higher);

/* Such as "1.2.1" for a thread, or "2.4" for the fourth CPU of the second node. */
struct cfg_object_name {
	char text[40];
} cfg_object_name(const struct trace *trace, enum cfg_level level, uint32_t object);

#endif
