#include "analyzer/read/trace.h"

#include "base/system/file.h"

static void *resize(G_GNUC_UNUSED void *context, void *memory, size_t bytes)
{
	return g_realloc(memory, bytes);
}

const struct allocator trace_allocator = {resize, NULL};

char *trace_sibling(const char *path, const char *suffix)
{
	g_autofree char *plain = g_strndup(path, file_stem(path, ".gz"));
	return g_strdup_printf("%.*s%s", (int)file_stem(plain, ".prv"), plain, suffix);
}

bool trace_note_warns(const char *note)
{
	return !g_str_has_prefix(note, TRACE_EVENT_COST_NOTE) && !g_str_has_prefix(note, PARAVER_RUN_NOTE) &&
	       !g_str_has_prefix(note, PARAVER_SHARED_CORES_NOTE) && !g_str_has_prefix(note, PARAVER_STACKED_NOTE) &&
	       !g_str_has_prefix(note, PARAVER_ADDRESSES_NOTE);
}

bool trace_has_note(const struct trace *trace, const char *start)
{
	for (guint i = 0; i < trace->notes->len; i++)
		if (g_str_has_prefix(trace->notes->pdata[i], start))
			return true;
	return false;
}

void trace_allow_any_order(struct trace *trace)
{
	trace->messages_in_any_order = !trace->window.from && trace->window.to == UINT64_MAX;
}

struct time_window trace_span(const struct trace *trace)
{
	return (struct time_window){MIN(trace->window.from, trace->duration), MIN(trace->window.to, trace->duration)};
}
