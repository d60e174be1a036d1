#include "analyzer/write/otf2/definitions.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/analyses/view.h"
#include "analyzer/analyses/wording.h"
#include "analyzer/read/labels.h"

enum { MOST_REGIONS = 1 << 20, FIRST_FRAME_REGION = ARCHIVE_OTHER_REGIONS + 1, LONGEST_STRING = 1 << 16 };

/* The groups of all ranks' first rows and of all rows come before those of the communicators. */
enum { GROUP_OF_RANKS, GROUP_OF_THREADS, FIRST_COMMUNICATOR_GROUP };

struct defined_region {
	struct map_key key;
	uint32_t type;
	int64_t value, line;
};

struct defined_number {
	struct map_key key;
	uint32_t number;
};

static uint32_t add_communicator(struct archive_definitions *definitions, struct archive_communicator communicator)
{
	size_t bytes = communicator.size * sizeof *communicator.members;
	communicator.members = memcpy(model_alloc(definitions->model, bytes), communicator.members, bytes);
	ARRAY_RESERVE(&definitions->model->pool, definitions->communicators, definitions->communicators.count + 1);
	definitions->communicators.items[definitions->communicators.count] = communicator;
	return (uint32_t)definitions->communicators.count++;
}

/* "c:APPLICATION:ID:SIZE:TASK...". The first that has all tasks in order is the world. `tasks` has room for all. */
static void declare(struct archive_definitions *definitions, char *field, uint32_t *tasks)
{
	const struct trace *trace = definitions->model->trace;
	uint64_t numbers[3] = {0};
	for (size_t i = 0; i < G_N_ELEMENTS(numbers) && (i ? *field == ':' : *field++ == 'c' && *field); i++)
		numbers[i] = g_ascii_strtoull(field + 1, &field, 10);
	if (numbers[0] - 1 >= trace->application_count || map_find(&definitions->declared, numbers[0], numbers[1]))
		return;

	const struct trace_application *application = &trace->applications[numbers[0] - 1];
	uint32_t size = 0, number = (uint32_t)definitions->communicators.count;
	bool is_world = !definitions->communicators.items->id;
	for (uint64_t task;
	     *field == ':' && (task = g_ascii_strtoull(field + 1, &field, 10) - 1) < application->tasks;) {
		task += application->first_task;
		if (map_find(&definitions->ranks, number, task))
			continue;
		((struct defined_number *)map_add(&definitions->ranks, number, task))->number = size;
		is_world &= task == size;
		tasks[size++] = (uint32_t)task;
	}
	if (is_world && size == trace->task_count) {
		for (uint32_t i = 0; i < size; i++)
			map_remove(&definitions->ranks, number, tasks[i]);
		definitions->communicators.items[number = ARCHIVE_WORLD].id = numbers[1];
	} else if (size) {
		add_communicator(definitions, (struct archive_communicator){tasks, size, .id = numbers[1]});
	} else {
		return;
	}
	((struct defined_number *)map_add(&definitions->declared, numbers[0], numbers[1]))->number = number;
}

struct archive_definitions *archive_definitions_new(struct model *model)
{
	const struct trace *trace = model->trace;
	struct archive_definitions *definitions =
		model_alloc(model, sizeof *definitions + trace->row_count * sizeof *definitions->locations);
	struct map numbers = MAP_WITH(&model->pool, struct defined_number, SIZE_MAX);
	*definitions = (struct archive_definitions){model, MAP_WITH(&model->pool, struct defined_region, MOST_REGIONS),
	                                            numbers, numbers, .teams = numbers};
	uint32_t *tasks = model_alloc(model, trace->task_count * sizeof *tasks);
	for (uint32_t task = 0; task < trace->task_count; task++)
		tasks[task] = task;
	add_communicator(definitions, (struct archive_communicator){tasks, .size = trace->task_count});
	for (guint i = 0; i < trace->communicators->len; i++)
		declare(definitions, trace->communicators->pdata[i], tasks);
	return definitions;
}

OTF2_RegionRef archive_region(struct archive_definitions *definitions, const struct model_frame *frame)
{
	struct defined_region *region =
		map_get(&definitions->regions, (uint64_t)frame->line << 32 | frame->type, (uint64_t)frame->value);
	if (!region)
		return ARCHIVE_OTHER_REGIONS;
	*region = (struct defined_region){region->key, frame->type, frame->value, frame->line};
	return FIRST_FRAME_REGION + (uint32_t)(region - (struct defined_region *)definitions->regions.items);
}

OTF2_CommRef archive_communicator(const struct archive_definitions *definitions, uint32_t task, int64_t id)
{
	const struct defined_number *found =
		map_find(&definitions->declared, definitions->model->trace->tasks[task].application, (uint64_t)id);
	return found ? found->number : OTF2_UNDEFINED_COMM;
}

uint32_t archive_rank(const struct archive_definitions *definitions, OTF2_CommRef communicator, uint32_t task)
{
	if (communicator == ARCHIVE_WORLD)
		return task;
	const struct defined_number *found = map_find(&definitions->ranks, communicator, task);
	return found ? found->number : UINT32_MAX;
}

static int compare_rows(const void *first, const void *second)
{
	return (*(const uint32_t *)first > *(const uint32_t *)second) -
	       (*(const uint32_t *)first < *(const uint32_t *)second);
}

OTF2_CommRef archive_team(struct archive_definitions *definitions, uint32_t *rows, uint32_t count)
{
	qsort(rows, count, sizeof *rows, compare_rows);
	uint64_t hash = 0;
	for (uint32_t i = 0; i < count; i++)
		hash = hash_word(hash, rows[i] + 1);
	struct defined_number *team = map_get(&definitions->teams, hash, (uint64_t)*rows << 32 | count);
	if (!team->number)
		team->number =
			add_communicator(definitions, (struct archive_communicator){rows, count, .is_team = true});
	return team->number;
}

bool archive_team_has(const struct archive_definitions *definitions, OTF2_CommRef team, uint32_t row)
{
	const struct archive_communicator *found = &definitions->communicators.items[team];
	return bsearch(&row, found->members, found->size, sizeof row, compare_rows);
}

const struct archive_collective *archive_collective(int64_t value)
{
#define COLLECTIVE(name, value, non_blocking_value, role)                                     \
	{                                                                                     \
		value, non_blocking_value, OTF2_COLLECTIVE_OP_##name, OTF2_REGION_ROLE_##role \
	}
	static const struct archive_collective all[] = {
		COLLECTIVE(ALLREDUCE, 10, 155, COLL_ALL2ALL),
		COLLECTIVE(BARRIER, 8, 156, BARRIER),
		COLLECTIVE(BCAST, 7, 157, COLL_ONE2ALL),
		COLLECTIVE(REDUCE, 9, 154, COLL_ALL2ONE),
		COLLECTIVE(ALLTOALL, 11, 158, COLL_ALL2ALL),
		COLLECTIVE(ALLTOALLV, 12, 159, COLL_ALL2ALL),
		COLLECTIVE(ALLTOALLW, 170, 171, COLL_ALL2ALL),
		COLLECTIVE(GATHER, 13, 162, COLL_ALL2ONE),
		COLLECTIVE(GATHERV, 14, 163, COLL_ALL2ONE),
		COLLECTIVE(SCATTER, 15, 164, COLL_ONE2ALL),
		COLLECTIVE(SCATTERV, 16, 165, COLL_ONE2ALL),
		COLLECTIVE(ALLGATHER, 17, 160, COLL_ALL2ALL),
		COLLECTIVE(ALLGATHERV, 18, 161, COLL_ALL2ALL),
		COLLECTIVE(REDUCE_SCATTER, 80, 166, COLL_ALL2ALL),
		COLLECTIVE(REDUCE_SCATTER_BLOCK, 168, 169, COLL_ALL2ALL),
		COLLECTIVE(SCAN, 30, 167, COLL_OTHER),
		COLLECTIVE(EXSCAN, 214, 215, COLL_OTHER),
	};
#undef COLLECTIVE
	for (const struct archive_collective *collective = all; collective < all + G_N_ELEMENTS(all); collective++)
		if (collective->value == value || collective->non_blocking_value == value)
			return collective;
	return NULL;
}

struct definition_writer {
	const struct archive_definitions *definitions;
	const struct trace *trace;
	OTF2_GlobalDefWriter *file;
	struct map strings;
};

/* Defines the string, unless that has been done. A definition must fit in a chunk of the file. */
static OTF2_StringRef string(struct definition_writer *writer, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST_STRING));
	size_t count = writer->strings.count;
	struct defined_number *found = map_get(&writer->strings, (uintptr_t)intern_text(valid), 0);
	if (writer->strings.count > count)
		OTF2_GlobalDefWriter_WriteString(writer->file, found->number = (uint32_t)count, valid);
	return found->number;
}

static void write_system(struct definition_writer *writer)
{
	const struct trace *trace = writer->trace;
	OTF2_GlobalDefWriter *file = writer->file;
	OTF2_GlobalDefWriter_WriteSystemTreeNode(file, 0, string(writer, "machine"), string(writer, "machine"),
	                                         OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	struct map nodes = MAP_WITH(&trace_allocator, struct defined_number, SIZE_MAX);
	for (uint32_t task = 0; task < trace->task_count; task++) {
		struct defined_number *node = map_get(&nodes, trace->tasks[task].node, 0);
		if (!node->number)
			OTF2_GlobalDefWriter_WriteSystemTreeNode(
				file, node->number = (uint32_t)nodes.count,
				string(writer, intern_format("Node %u", trace->tasks[task].node)),
				string(writer, "node"), 0);
		OTF2_GlobalDefWriter_WriteLocationGroup(file, task, string(writer, intern_format("MPI Rank %u", task)),
		                                        OTF2_LOCATION_GROUP_TYPE_PROCESS, node->number,
		                                        OTF2_UNDEFINED_LOCATION_GROUP);
	}
	map_clear(&nodes);
	for (uint32_t i = 0; i < trace->row_count; i++) {
		const struct trace_row *row = &trace->rows[i];
		OTF2_LocationType type =
			row->device ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD;
		OTF2_GlobalDefWriter_WriteLocation(file, i, string(writer, row->name), type,
		                                   writer->definitions->locations[i].events, row->task);
	}
}

struct region_kind {
	OTF2_Paradigm paradigm;
	OTF2_RegionRole role;
};

static OTF2_RegionRole mpi_role(const struct defined_region *region)
{
	const struct archive_collective *collective = archive_collective(region->value);
	switch (region->type) {
	case TYPE_MPI_POINT_TO_POINT:
		return OTF2_REGION_ROLE_POINT2POINT;
	case TYPE_MPI_COLLECTIVE:
		return collective ? collective->role : OTF2_REGION_ROLE_COLL_OTHER;
	case TYPE_MPI_ONE_SIDED:
		return OTF2_REGION_ROLE_RMA;
	case TYPE_MPI_IO:
		return OTF2_REGION_ROLE_FILE_IO;
	default:
		return OTF2_REGION_ROLE_FUNCTION;
	}
}

static struct region_kind kind_of(const struct defined_region *region)
{
#define KIND(paradigm, role) ((struct region_kind){OTF2_PARADIGM_##paradigm, OTF2_REGION_ROLE_##role})
	switch (region->type) {
	case TYPE_FLUSH:
		return KIND(MEASUREMENT_SYSTEM, ARTIFICIAL);
	case TYPE_OMP_FUNCTION:
		return KIND(OPENMP, PARALLEL);
	case TYPE_OMP_WORKSHARING:
		return region->value == WORKSHARING_LOOP ? KIND(OPENMP, LOOP) : KIND(OPENMP, WORKSHARE);
	case TYPE_OMP_BARRIER:
		return KIND(OPENMP, BARRIER);
	case TYPE_OMP_TASKWAIT:
		return KIND(OPENMP, TASK_WAIT);
	case TYPE_OMP_TASK:
		return KIND(OPENMP, TASK);
	case TYPE_IO_CALL:
		return KIND(NONE, FILE_IO);
	case TYPE_PTHREAD_CALL:
		return KIND(PTHREAD, WRAPPER);
	case TYPE_OPENCL_CALL:
	case TYPE_OPENCL_KERNEL:
		return KIND(OPENCL, FUNCTION);
	case TYPE_OPENCL_COMMAND:
		return KIND(OPENCL, DATA_TRANSFER);
	case TYPE_CUDA_CALL:
	case TYPE_CUDA_KERNEL:
		return KIND(CUDA, FUNCTION);
	case TYPE_CUDA_TRANSFER:
		return KIND(CUDA, DATA_TRANSFER);
	default:
		if (type_is_mpi_call(region->type))
			return (struct region_kind){OTF2_PARADIGM_MPI, mpi_role(region)};
		return type_traits(region->type).family == FAMILY_OPENMP ? KIND(OPENMP, CODE) : KIND(USER, FUNCTION);
	}
}

/* Scalasca knows a region's kind not by its role, but by OPARI2's names for OpenMP's, and by the file "MPI". */
static const char *canonical_name(const char *name, struct region_kind kind)
{
	const char *construct = kind.paradigm != OTF2_PARADIGM_OPENMP            ? NULL
	                        : kind.role == OTF2_REGION_ROLE_PARALLEL         ? "parallel"
	                        : kind.role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ? "implicit barrier"
	                        : kind.role == OTF2_REGION_ROLE_BARRIER          ? "barrier"
	                                                                         : NULL;
	return construct ? intern_format("!$omp %s @%s", construct, name) : name;
}

static const char *place_of(const struct trace *trace, const struct defined_region *region, const char *name)
{
	if (type_is_mpi_call(region->type) && g_str_has_prefix(name, "MPI_"))
		return "MPI";
	return wording_line(trace, type_row(region->type)->line_type, region->line);
}

/* `place` is "a.c:12", a file alone, or "". */
static void write_region(struct definition_writer *writer, OTF2_RegionRef self, const char *name, const char *place,
                         struct region_kind kind)
{
	const char *colon = strrchr(place, ':');
	OTF2_StringRef label = string(writer, name), none = string(writer, ""),
		       canonical = string(writer, canonical_name(name, kind)),
		       file = string(writer, colon ? intern_span(place, colon) : place);
	OTF2_GlobalDefWriter_WriteRegion(writer->file, self, label, canonical, none, kind.role, kind.paradigm,
	                                 OTF2_REGION_FLAG_NONE, file,
	                                 colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0, 0);
}

static void write_regions(struct definition_writer *writer)
{
	g_autofree char *stem = trace_sibling(writer->trace->path, ""), *program = g_path_get_basename(stem);
	write_region(writer, ARCHIVE_PROGRAM, program, "", KIND(USER, FUNCTION));
	write_region(writer, ARCHIVE_JOIN, "OpenMP implicit barrier", "", KIND(OPENMP, IMPLICIT_BARRIER));
	write_region(writer, ARCHIVE_OTHER_REGIONS, "Other regions", "", KIND(USER, FUNCTION));
	OTF2_RegionRef self = FIRST_FRAME_REGION;
	MAP_EACH (const struct defined_region, region, &writer->definitions->regions) {
		g_autofree char *name = view_name(writer->trace, region->type, region->value);
		write_region(writer, self++, name, place_of(writer->trace, region, name), kind_of(region));
	}
}

/* `members` has room for all rows. */
static void write_communicators(struct definition_writer *writer, uint64_t *members)
{
	const struct trace *trace = writer->trace;
	OTF2_GlobalDefWriter *file = writer->file;
	OTF2_StringRef none = string(writer, "");
	for (uint32_t task = 0; task < trace->task_count; task++)
		members[task] = trace->tasks[task].first_row;
	OTF2_GlobalDefWriter_WriteGroup(file, GROUP_OF_RANKS, none, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
	                                OTF2_GROUP_FLAG_NONE, trace->task_count, members);
	for (uint32_t row = 0; row < trace->row_count; row++)
		members[row] = row;
	OTF2_GlobalDefWriter_WriteGroup(file, GROUP_OF_THREADS, none, OTF2_GROUP_TYPE_COMM_LOCATIONS,
	                                OTF2_PARADIGM_OPENMP, OTF2_GROUP_FLAG_NONE, trace->row_count, members);

	for (uint32_t self = 0; self < writer->definitions->communicators.count; self++) {
		const struct archive_communicator *own = &writer->definitions->communicators.items[self];
		for (uint32_t i = 0; i < own->size; i++)
			members[i] = own->members[i];
		OTF2_GlobalDefWriter_WriteGroup(file, FIRST_COMMUNICATOR_GROUP + self, none, OTF2_GROUP_TYPE_COMM_GROUP,
		                                own->is_team ? OTF2_PARADIGM_OPENMP : OTF2_PARADIGM_MPI,
		                                OTF2_GROUP_FLAG_NONE, own->size, members);
		const char *name = self == ARCHIVE_WORLD ? "MPI_COMM_WORLD"
		                   : own->is_team        ? "Thread team"
		                                         : intern_format("Communicator %" PRIu64, own->id);
		OTF2_GlobalDefWriter_WriteComm(file, self, string(writer, name), FIRST_COMMUNICATOR_GROUP + self,
		                               OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
	}
}

/* A counter's label is its name, and then perhaps a description. */
static void write_counter(struct definition_writer *writer, OTF2_MetricMemberRef self, uint32_t type)
{
	const char *label = labels_type(writer->trace->labels, type) ?: intern_format("%u", type);
	OTF2_StringRef name = string(writer, intern_span(label, label + strcspn(label, " "))),
		       description = string(writer, label), unit = string(writer, "#");
	OTF2_GlobalDefWriter_WriteMetricMember(writer->file, self, name, description, OTF2_METRIC_TYPE_PAPI,
	                                       OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_INT64, OTF2_BASE_DECIMAL, 0,
	                                       unit);
}

static void write_metrics(struct definition_writer *writer)
{
	struct map counters = MAP_WITH(&trace_allocator, struct defined_number, SIZE_MAX);
	for (uint32_t row = 0, metric = 0; row < writer->trace->row_count; row++) {
		OTF2_MetricMemberRef members[ARCHIVE_MOST_COUNTERS];
		uint8_t count = 0;
		ARRAY_EACH (type, writer->definitions->locations[row].counters) {
			struct defined_number *counter = map_get(&counters, *type, 0);
			if (!counter->number)
				write_counter(writer, (counter->number = (uint32_t)counters.count) - 1, *type);
			members[count++] = counter->number - 1;
		}
		if (count)
			OTF2_GlobalDefWriter_WriteMetricClass(writer->file, metric++, count, members,
			                                      OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
	}
	map_clear(&counters);
}

void archive_definitions_write(const struct archive_definitions *definitions, OTF2_GlobalDefWriter *file)
{
	const struct trace *trace = definitions->model->trace;
	struct definition_writer writer = {definitions, trace, file,
	                                   MAP_WITH(&trace_allocator, struct defined_number, SIZE_MAX)};
	struct time_window span = trace_span(trace);
	OTF2_GlobalDefWriter_WriteClockProperties(file, 1000000000, span.from, span.to - span.from,
	                                          OTF2_UNDEFINED_TIMESTAMP);
	string(&writer, "");
	write_system(&writer);
	write_regions(&writer);
	uint64_t *members = g_new(uint64_t, trace->row_count);
	write_communicators(&writer, members);
	g_free(members);
	write_metrics(&writer);
	map_clear(&writer.strings);
}
