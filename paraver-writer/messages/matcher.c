#include "paraver-writer/messages/matcher.h"

#include <string.h>

#include "base/hash.h"
#include "paraver-writer/index/cursor.h"
#include "paraver-writer/workers/router.h"

/* The words of a message end (a send or a receive). Ends sort by channel, then in posting order. Times are ticks. */
enum {
	END_CHANNEL_HASH,
	END_TASKS_AND_TAG, /* sender << 48 | receiver << 32 | tag */
	END_COMMUNICATOR,
	END_ORDER,
	END_LOGICAL,
	END_PHYSICAL,
	END_BYTES,
	END_HIDDEN_AND_ROW,
};

/* The words of a matched message. Messages sort in the trace's order. */
enum {
	MESSAGE_LOGICAL_SEND,
	MESSAGE_SENDER_ROW,
	MESSAGE_ORDER,
	MESSAGE_PHYSICAL_SEND,
	MESSAGE_LOGICAL_RECEIVE,
	MESSAGE_PHYSICAL_RECEIVE,
	MESSAGE_BYTES,
	MESSAGE_TAG_AND_RECEIVER_ROW,
};

enum { READ_WORDS = 8192 };

static void add_end(struct matcher *matcher, struct run *run, struct router *router, const struct row_cursor *cursor)
{
	struct spool_message end;
	memcpy(&end, cursor->next, sizeof end);
	uint32_t rank = spool_high(end.head), hidden = spool_argument(end.head);
	uint64_t self = cursor->process->task, peer = rank < run->rank_count ? run->task_of_rank[rank] : NO_TASK;
	if (peer == NO_TASK || end.physical > cursor->process->intact_until ||
	    uncertain_is_cancelled(&matcher->uncertain, &end))
		return;

	bool sends = spool_operation(end.head) == OP_SEND;
	if (cursor->process->is_unpaired) {
		*(sends ? &matcher->unpaired.unmatched_sends : &matcher->unpaired.unmatched_receives) += !hidden;
		return;
	}
	if (uncertain_covers(&matcher->uncertain, &end)) {
		matcher->unpaired.uncertain += !hidden;
		return;
	}
	uint64_t tasks = (sends ? self << 48 | peer << 32 : peer << 48 | self << 32) | (uint32_t)end.tag;
	struct sorter_item *item = sends ? sorter_add(&matcher->sends) : router_add(router, run->tasks[peer].owner);
	*item = (struct sorter_item){{hash_word(tasks, end.communicator * 0x9e3779b97f4a7c15), tasks, end.communicator,
	                              end.order, end.logical, end.physical, end.bytes,
	                              (uint64_t)hidden << 32 | cursor->row->number}};
}

/* A device launch has both ends in one record. They get a channel for the device's row, so the join pairs them. */
static void add_launch(struct matcher *matcher, const struct row_cursor *cursor, uint64_t order)
{
	struct spool_launch launch;
	memcpy(&launch, cursor->next, sizeof launch);
	const struct spooled_process *process = cursor->process;
	const struct spooled_row *host = process->rows.items, *end = host + process->rows.count;
	while (host < end && host->id != spool_high(launch.head))
		host++;
	if (host == end || launch.started > process->intact_until)
		return;

	uint64_t task = process->task, tasks = task << 48 | task << 32, channel = hash_word(tasks, cursor->row->id);
	*sorter_add(&matcher->sends) = (struct sorter_item){
		{channel, tasks, 0, order, launch.launched, launch.launched, launch.bytes, host->number}};
	*sorter_add(&matcher->receives) = (struct sorter_item){
		{channel, tasks, 0, order, launch.started, launch.started, launch.bytes, cursor->row->number}};
}

static void gather_ends(struct matcher *matcher, struct run *run)
{
	uint64_t *buffer = worker_allocate(&run->worker, READ_WORDS, sizeof *buffer);
	struct router router;
	router_open(&router, &run->worker, &matcher->receives);
	ARRAY_EACH (process, run->processes) {
		uncertain_gather(&matcher->uncertain, run, process);
		ARRAY_EACH (row, process->rows) {
			struct row_cursor cursor;
			cursor_open(&cursor, &run->reader, process, row, buffer, READ_WORDS);
			cursor.only_messages = true;
			for (uint64_t launches = 0; cursor_has_more(&cursor);) {
				unsigned operation = spool_operation(*cursor.next);
				if (operation == OP_LAUNCH)
					add_launch(matcher, &cursor, launches++);
				else if (operation == OP_SEND || operation == OP_RECEIVE)
					add_end(matcher, run, &router, &cursor);
				cursor.next += spool_length(operation);
			}
		}
	}
	router_close(&router);
	worker_free(buffer);
}

/* Of a channel's sends, or its receives, so far: the call that returned last, and its thread. */
struct posting {
	uint64_t until;
	uint16_t row;
};

struct channel_postings {
	uint64_t hash;
	struct posting send, receive;
};

/* MPI orders the calls of two threads only if one has returned before the other begins. */
static bool posting_overlaps(struct posting *earlier, const uint64_t *end, uint64_t from, uint64_t until)
{
	uint16_t row = (uint16_t)end[END_HIDDEN_AND_ROW];
	bool overlaps = row != earlier->row && from < earlier->until;
	if (until > earlier->until)
		*earlier = (struct posting){until, row};
	return overlaps;
}

static void add_message(struct matcher *matcher, struct channel_postings *channel, struct run *run,
                        const uint64_t *send, const uint64_t *receive)
{
	uint32_t sender = (uint32_t)(send[END_TASKS_AND_TAG] >> 48),
		 receiver = (uint16_t)(send[END_TASKS_AND_TAG] >> 32);
	const struct clock_map *from = timebase_clock(&run->timebase, sender),
			       *to = timebase_clock(&run->timebase, receiver);
	uint64_t sent = clock_map_time(from, send[END_LOGICAL]), received = clock_map_time(to, receive[END_PHYSICAL]);
	if (run->timebase.several)
		timebase_add_message(&run->timebase, sender, sent, receiver, received);
	matcher->counts.still_early += received < sent;

	uint64_t left = clock_map_time(from, send[END_PHYSICAL]), posted = clock_map_time(to, receive[END_LOGICAL]);
	if (channel->hash != send[END_CHANNEL_HASH])
		*channel = (struct channel_postings){.hash = send[END_CHANNEL_HASH]};
	/* If the send's return was not recorded, it was posted by the time of its arrival at the latest. */
	bool sends_overlap = posting_overlaps(&channel->send, send, sent, left > sent ? left : received);
	bool receives_overlap = posting_overlaps(&channel->receive, receive, posted, received);
	/* A launch, which has no communicator, is never ambiguous. */
	matcher->counts.simultaneous += send[END_COMMUNICATOR] && (sends_overlap || receives_overlap);

	*sorter_add(&matcher->messages) = (struct sorter_item){{
		sent,
		(uint16_t)send[END_HIDDEN_AND_ROW],
		send[END_ORDER],
		left,
		posted,
		received < sent ? sent : received,
		(receive[END_BYTES] == SPOOL_SENDERS_BYTES ? send : receive)[END_BYTES],
		send[END_TASKS_AND_TAG] << 32 | (uint16_t)receive[END_HIDDEN_AND_ROW],
	}};
}

/* The sends or the receives of the join. A hidden end stands for several messages that are matched but not shown. */
struct join_side {
	struct sorter *sorter;
	const uint64_t *end;
	uint64_t left;
	bool hidden;
};

static void side_load(struct join_side *side)
{
	const struct sorter_item *item = sorter_peek(side->sorter);
	side->end = item ? item->words : NULL;
	side->hidden = item && item->words[END_HIDDEN_AND_ROW] >> 32;
	side->left = side->hidden ? item->words[END_HIDDEN_AND_ROW] >> 32 : 1;
}

static void side_use(struct join_side *side, uint64_t count)
{
	if ((side->left -= count))
		return;
	sorter_pop(side->sorter);
	side_load(side);
}

static int compare_channels(const uint64_t *send, const uint64_t *receive)
{
	for (int word = END_CHANNEL_HASH; word <= END_COMMUNICATOR; word++)
		if (send[word] != receive[word])
			return send[word] < receive[word] ? -1 : 1;
	return 0;
}

static void join(struct matcher *matcher, struct run *run)
{
	struct match_counts *counts = &matcher->counts;
	struct join_side send = {.sorter = &matcher->sends}, receive = {.sorter = &matcher->receives};
	struct channel_postings channel = {0};
	*counts = matcher->unpaired;
	sorter_close(&matcher->messages);
	sorter_open(&matcher->messages, &run->worker.sorting);
	sorter_rewind(send.sorter);
	sorter_rewind(receive.sorter);
	side_load(&send);
	side_load(&receive);

	for (uint64_t steps = 0, sends = sorter_size(send.sorter); send.end || receive.end; steps++) {
		if (steps % SORTER_ITEMS == 0 && steps < sends)
			worker_progress(&run->worker, "matching messages", steps, sends);
		int order = !send.end ? 1 : !receive.end ? -1 : compare_channels(send.end, receive.end);
		if (order) {
			struct join_side *unmatched = order < 0 ? &send : &receive;
			*(order < 0 ? &counts->unmatched_sends : &counts->unmatched_receives) += !unmatched->hidden;
			side_use(unmatched, unmatched->left);
			continue;
		}
		if (!send.hidden && !receive.hidden)
			add_message(matcher, &channel, run, send.end, receive.end);
		counts->half_hidden += send.hidden != receive.hidden;
		uint64_t count = send.left < receive.left ? send.left : receive.left;
		if (send.hidden && receive.hidden &&
		    (send.end[END_BYTES] == SPOOL_WITHIN_CALL || receive.end[END_BYTES] == SPOOL_WITHIN_CALL))
			counts->within_call += count;
		side_use(&send, count);
		side_use(&receive, count);
	}
	worker_reduce(&run->worker, (uint64_t *)counts, sizeof *counts / sizeof(uint64_t), REDUCE_SUM);
}

void matcher_run(struct matcher *matcher, struct run *run)
{
	sorter_open(&matcher->sends, &run->worker.sorting);
	sorter_open(&matcher->receives, &run->worker.sorting);
	matcher->unpaired = (struct match_counts){0};
	gather_ends(matcher, run);
	join(matcher, run);

	uint64_t early = matcher->counts.still_early;
	if (early && run->timebase.several) {
		timebase_refine(&run->timebase);
		join(matcher, run);
		matcher->counts.early_before = early;
	}
	sorter_close(&matcher->sends);
	sorter_close(&matcher->receives);
	sorter_rewind(&matcher->messages);
}

bool matcher_peek(const struct matcher *matcher, record_key *key)
{
	const struct sorter_item *item = sorter_peek(&matcher->messages);
	if (item)
		*key = record_key_at(item->words[MESSAGE_LOGICAL_SEND],
		                     record_tag((uint32_t)item->words[MESSAGE_SENDER_ROW], MERGE_RECORD_MESSAGE));
	return item;
}

static int64_t within(uint64_t time, uint64_t duration)
{
	return (int64_t)(time < duration ? time : duration);
}

struct merge_record *matcher_play(struct matcher *matcher, record_key until, uint64_t duration,
                                  struct merge_record *out, const struct merge_record *full)
{
	for (record_key key; out < full && matcher_peek(matcher, &key) && key < until; sorter_pop(&matcher->messages)) {
		const uint64_t *words = sorter_peek(&matcher->messages)->words;
		uint64_t time = words[MESSAGE_LOGICAL_SEND], bytes = words[MESSAGE_BYTES];
		uint64_t tag_and_row = words[MESSAGE_TAG_AND_RECEIVER_ROW];
		uint32_t tag = record_tag((uint32_t)words[MESSAGE_SENDER_ROW], MERGE_RECORD_MESSAGE);
		if (time > duration)
			continue;
		*out++ = (struct merge_record){time, within(words[MESSAGE_PHYSICAL_SEND], duration),
		                               (uint32_t)(bytes >> 32 << 16) | (uint16_t)tag_and_row, tag};
		*out++ = (struct merge_record){time, within(words[MESSAGE_LOGICAL_RECEIVE], duration),
		                               (uint32_t)(tag_and_row >> 32), tag};
		*out++ = (struct merge_record){time, within(words[MESSAGE_PHYSICAL_RECEIVE], duration), (uint32_t)bytes,
		                               tag};
	}
	return out;
}

void matcher_close(struct matcher *matcher)
{
	uncertain_close(&matcher->uncertain);
	sorter_close(&matcher->sends);
	sorter_close(&matcher->receives);
	sorter_close(&matcher->messages);
}
