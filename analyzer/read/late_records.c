#include "analyzer/read/late_records.h"

#include <glib.h>

#include "tools-common/tool.h"

/* A sorter's item starts with the time and a serial number. A message takes a second item, for its details. */
enum { KEY_WORDS = 2 };
G_STATIC_ASSERT(sizeof(struct trace_message) <= (SORTER_WORDS - KEY_WORDS) * sizeof(uint64_t));

static void give_up(G_GNUC_UNUSED const struct sorter_host *host, G_GNUC_UNUSED const char *action, int error)
{
	tool_exit(EXIT_FAILURE,
	          "the trace is out of time order, and sorting it in %s failed: %s. Set TMPDIR to a folder with more "
	          "room.",
	          g_get_tmp_dir(), g_strerror(error));
}

static void put(struct sorter *sorter, uint64_t time, const void *data, size_t size)
{
	struct sorter_item item = {{time, sorter_size(sorter)}};
	memcpy(item.words + KEY_WORDS, data, size);
	*sorter_add(sorter) = item;
}

static void take(struct sorter *sorter, void *data, size_t size)
{
	const struct sorter_item *item = sorter_peek(sorter);
	g_assert(item);
	memcpy(data, item->words + KEY_WORDS, size);
	sorter_pop(sorter);
}

void late_records_add(struct late_records *late, const struct trace_record *record)
{
	static const char *folders[2];
	static const struct sorter_host host = {NULL, folders, give_up};
	if (!late->sorter.host) {
		folders[0] = g_get_tmp_dir();
		sorter_open(&late->sorter, &host);
	}
	put(&late->sorter, record->time, record, sizeof *record);
	if (record->kind == RECORD_MESSAGE)
		put(&late->sorter, record->time, record->message, sizeof *record->message);
}

const struct trace_record *late_records_next_before(struct late_records *late, uint64_t time)
{
	if (!sorter_peek(&late->sorter) || sorter_peek(&late->sorter)->words[0] >= time)
		return NULL;
	take(&late->sorter, &late->current, sizeof late->current);
	if (late->current.kind == RECORD_MESSAGE) {
		take(&late->sorter, &late->message, sizeof late->message);
		late->current.message = &late->message;
	}
	return &late->current;
}
