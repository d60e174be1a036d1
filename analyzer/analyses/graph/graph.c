#include "analyzer/analyses/graph/graph.h"

#include <inttypes.h>

#include "analyzer/analyses/region.h"
#include "analyzer/read/labels.h"
#include "events/label.h"

void graph_clear(struct graph *graph)
{
	map_clear(&graph->codes);
	g_free(graph->places.items);
	scratch_clear(&graph->ops.scratch);
	g_free(graph->ends);
	g_free(graph->missed_phases);
}

/* For the types whose values' labels do not say what they are. */
static const char *construct_name(const struct graph_code *code)
{
	if (type_role(code->type) == ROLE_LOCK)
		return code->type == TYPE_OMP_ORDERED
		               ? (code->kind == CODE_LOCKED ? "ordered section" : "OpenMP ordered section")
		       : code->kind == CODE_LOCKED ? "critical section"
		                                   : "OpenMP lock";
	switch (code->type) {
	case 0:
		return code->kind == CODE_NONE     ? "code outside all regions"
		       : code->kind == CODE_MPI    ? "polling loop"
		       : code->kind == CODE_BEFORE ? "a polling loop"
		                                   : NULL;
	case TYPE_OMP_PARALLEL:
		return code->value == STATE_SCHEDULING ? "OpenMP fork" : "OpenMP join";
	case TYPE_OMP_WORKSHARING:
		return code->value == WORKSHARING_LOOP ? "loop" : NULL;
	case TYPE_OMP_BARRIER:
		return code->kind == CODE_BEFORE ? "the barrier" : "OpenMP barrier";
	case TYPE_OMP_TASKWAIT:
		return "OpenMP taskwait";
	case TYPE_FLUSH:
		return "the tracer's flushes";
	default:
		return NULL;
	}
}

char *graph_code_name(const struct graph *graph, uint32_t index)
{
	const struct graph_code *code = graph_code(graph, index);
	const struct pcf_labels *labels = graph->trace->labels;
	const char *prefix = code->kind == CODE_BEFORE ? "the code before " : "", *name = construct_name(code);
	if (!name)
		name = code->type ? labels_value(labels, code->type, code->value)
		                  : labels_state(labels, (uint32_t)code->value);
	const char *caller = code->line_type == TYPE_CALLER ? graph_code_line(graph, index) : NULL;
	if (name && caller && !g_str_has_prefix(caller, SYMBOL_UNRESOLVED))
		return g_strdup_printf("%s%s (in %s)", prefix, name, caller);
	if (name)
		return g_strconcat(prefix, name, NULL);
	return g_strdup_printf("%s%s %" PRId64, prefix,
	                       !code->type                    ? "state"
	                       : type_is_mpi_call(code->type) ? "MPI call"
	                                                      : "region",
	                       code->value);
}

const char *graph_code_kind_name(const struct graph *graph, uint32_t code)
{
	static const char *const names[] = {
		[CODE_NONE] = "outside",      [CODE_BEFORE] = "outside",
		[CODE_PARALLEL] = "parallel", [CODE_LOOP] = "worksharing",
		[CODE_TASK] = "task",         [CODE_LOCKED] = "locked",
		[CODE_FUNCTION] = "region",   [CODE_SAMPLED] = "sampled",
		[CODE_KERNEL] = "device",     [CODE_IO] = "io",
		[CODE_MPI] = "mpi",           [CODE_RUNTIME] = "runtime",
		[CODE_TRACER] = "tracer",     [CODE_MEMORY] = "memory",
	};
	return names[graph_code(graph, code)->kind];
}

const char *graph_code_line(const struct graph *graph, uint32_t index)
{
	const struct graph_code *code = graph_code(graph, index);
	return code->line ? labels_value(graph->trace->labels, code->line_type, code->line) : NULL;
}

bool graph_code_is_called(const struct graph *graph, uint32_t code, const char *name)
{
	g_autofree char *label = graph_code_name(graph, code);
	enum code_kind kind = graph_code(graph, code)->kind;
	return region_label_matches(label, name) ||
	       (*name && code_is_own_work(kind) && kind != CODE_SAMPLED &&
	        strcmp(label_location(graph_code_line(graph, code)).text, name) == 0);
}
