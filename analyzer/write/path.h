/* path.h: the tables of the critical path and of the waits. Each has its `most` longest rows. */
#ifndef ANALYZER_WRITE_PATH_H
#define ANALYZER_WRITE_PATH_H

#include "analyzer/analyses/graph/causes.h"
#include "analyzer/analyses/graph/path.h"
#include "base/table.h"

struct table path_regions_table(const struct graph *graph, const struct critical_path *path, size_t most);
struct table path_ranks_table(const struct graph *graph, const struct critical_path *path, size_t most);

/* By thread and region. */
struct table path_steps_table(const struct graph *graph, const struct critical_path *path);

/* The same waiting, by where it is seen and by its cause. */
struct table path_waits_table(const struct graph *graph, const struct causes *causes, size_t most);
struct table path_causes_table(const struct graph *graph, const struct causes *causes, size_t most);

#endif
