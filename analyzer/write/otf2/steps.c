#include "analyzer/write/otf2/steps.h"

#include <string.h>

/* The rows' last pages together take about TAIL_WORDS. */
enum { TAIL_WORDS = 1 << 20, LEAST_PAGE_WORDS = 128, MOST_PAGE_WORDS = 8192, PAGE_MEETINGS = 1024 };

static void give_up(G_GNUC_UNUSED const struct sorter_host *host, G_GNUC_UNUSED const char *action, int error)
{
	scratch_check(error);
}

static void free_steps(void *context)
{
	struct steps *steps = context;
	scratch_clear(&steps->pages);
	scratch_clear(&steps->meetings);
	sorter_close(&steps->receives);
}

struct steps *steps_attach(struct model *model)
{
	static const char *folders[2];
	static const struct sorter_host host = {NULL, folders, give_up};
	folders[0] = g_get_tmp_dir();

	uint32_t rows = model->trace->row_count;
	struct steps *steps = model_alloc(model, sizeof *steps + rows * sizeof *steps->rows);
	size_t words = CLAMP(TAIL_WORDS >> g_bit_storage(rows), LEAST_PAGE_WORDS, MOST_PAGE_WORDS);
	steps->pool = &model->pool;
	steps->page_words = words - 1;
	steps->pages.page_bytes = words * sizeof(uint64_t);
	steps->meetings.page_bytes = PAGE_MEETINGS * sizeof(struct step_meeting);
	sorter_open(&steps->receives, &host);
	model_add_visitor(model, (struct model_visitor){steps, .free = free_steps});
	return steps;
}

void steps_make_room(struct steps *steps, struct step_list *list)
{
	if (list->tail.count < steps->page_words) {
		ARRAY_RESERVE(steps->pool, list->tail, list->tail.count + 1);
		return;
	}
	if (!list->pages++)
		list->first_page = list->next_page = steps->page_count++;
	uint64_t *page = scratch_page(&steps->pages, list->next_page);
	memcpy(page, list->tail.items, steps->page_words * sizeof *page);
	page[steps->page_words] = list->next_page = steps->page_count++;
	list->tail.count = 0;
}

struct step_meeting *steps_meeting(struct steps *steps, uint64_t number)
{
	return (struct step_meeting *)scratch_page(&steps->meetings, number / PAGE_MEETINGS) + number % PAGE_MEETINGS;
}

bool step_reader_refill(struct step_reader *reader)
{
	const struct step_list *list = reader->list;
	if (reader->pages_read < list->pages) {
		reader->next = scratch_read(&reader->steps->pages, reader->pages_read ? reader->page : list->first_page,
		                            reader->buffer);
		reader->end = reader->next + reader->steps->page_words;
		reader->page = *reader->end;
	} else if (reader->pages_read == list->pages && list->tail.count) {
		reader->next = list->tail.items;
		reader->end = reader->next + list->tail.count;
	}
	reader->pages_read++;
	return reader->next != reader->end;
}
