#include "analyzer/analyses/graph/extract/mpi/progress.h"

void progress_note_absence(struct progress *progress, struct built_row *row)
{
	struct progress_row *own = &progress->rows[row->index];
	uint32_t next = own->count++ % ABSENCES_KEPT;
	own->absences[next].from = own->left_mpi;
	builder_replace(progress->builder, &own->absences[next].end, builder_mark(progress->builder, row, 0));
	progress->last_back = row->index;
}

void progress_depend(struct progress *progress, struct built_row *row, uint32_t place)
{
	struct builder *builder = progress->builder;
	builder_flush(builder, row);
	uint64_t ready = builder_ready(builder, row);
	uint32_t latest = NO_POINT;
	for (size_t i = 0; i < progress->partners.count && row->now >= ready + EVIDENT_WAIT_NS; i++) {
		const struct progress_row *partner = &progress->rows[progress->partners.items[i]];
		for (int k = 0; k < ABSENCES_KEPT; k++) {
			uint64_t back = builder_time(builder, partner->absences[k].end);
			if (back > builder_time(builder, latest) && partner->absences[k].from <= (ready + back) / 2 &&
			    builder_explains(builder, row, back, progress->bytes))
				latest = partner->absences[k].end;
		}
	}
	if (latest && ready > row->written)
		builder_end_wait_at(builder, row, place, ready);
	builder_depend(builder, row, latest, WAIT_PROGRESS);
	progress->partners.count = progress->bytes = 0;
}
