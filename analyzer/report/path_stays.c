#include "analyzer/report/path_stays.h"

#include "analyzer/analyses/graph/path.h"
#include "analyzer/report/track.h"
#include "base/varint.h"

enum { MAX_STAYS = 200000 };

static void add_stay(void *context, uint32_t row, uint64_t from, uint64_t to)
{
	struct path_stays *stays = context;
	if (to - from < stays->shortest)
		return;
	ARRAY_RESERVE(&trace_allocator, stays->kept, stays->kept.count + 1);
	stays->kept.items[stays->kept.count++] = (struct path_stay){from, to, row};
	while (stays->kept.count > MAX_STAYS) {
		stays->shortest += stays->shortest / 4 + 1;
		ARRAY_KEEP(stay, stays->kept, stay->to - stay->from >= stays->shortest);
	}
}

void path_stays_find(void *stays, const struct graph *graph)
{
	if (graph->withheld)
		return;
	struct critical_path path = path_find(graph, add_stay, stays);
	path_clear(&path);
}

void path_stays_write(struct path_stays *stays, struct json *json)
{
	struct bytes bytes = {0};
	uint64_t later = stays->kept.count ? stays->kept.items->to : 0;
	json_count(json, "pathEnd", later);
	ARRAY_EACH (stay, stays->kept) {
		varint_append(&trace_allocator, &bytes, stay->row);
		varint_append(&trace_allocator, &bytes, later - stay->to);
		varint_append(&trace_allocator, &bytes, stay->to - stay->from);
		later = stay->from;
	}
	json_count(json, "shortestStay", stays->shortest);
	track_write_bytes(json, "path", &bytes);
	g_free(bytes.items);
	g_free(stays->kept.items);
}
