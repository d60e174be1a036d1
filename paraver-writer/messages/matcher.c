#include "paraver-writer/messages/matcher.h"

#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "paraver-writer/messages/end_reader.h"
#include "paraver-writer/workers/router.h"

/* The words of a message end (a send or a receive). Ends sort by channel, then in posting order. Times are ticks. */
enum {
	END_CHANNEL_HASH,
	END_TASKS_AND_TAG, /* matcher_channel */
	END_COMMUNICATOR,
	END_ORDER,
	END_LOGICAL,
	END_PHYSICAL,
	END_BYTES,
	END_HIDDEN_AND_ROW, /* hidden << 32 | flags | row */
};
/* A receive that comes after an unknown outcome has no known partner, but has used up a send. */
enum { EXACT_SIZE = 1 << 16, ONLY_COUNTED = 1 << 17 };

enum { MOST_UNRECEIVED = 1 << 16 };

/* The words of a channel with ends that no wrapper saw. They start as an end's do. */
enum { DOUBT_PROVEN = END_COMMUNICATOR + 1 };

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

static void add_end(struct matcher *matcher, struct run *run, struct router *router, const struct row_cursor *cursor,
                    const uint64_t *words)
{
	const struct spool_message end = *(const struct spool_message *)words;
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
	uint64_t flags = end.tag < 0 ? EXACT_SIZE : 0;
	if (uncertain_covers(&matcher->uncertain, &end)) {
		matcher->unpaired.uncertain += !hidden;
		if (sends)
			return;
		flags = ONLY_COUNTED;
	}
	uint64_t tasks = matcher_channel(sends ? self : peer, sends ? peer : self, (uint32_t)end.tag);
	struct sorter_item *item = sends ? sorter_add(&matcher->sends) : router_add(router, run->tasks[peer].owner);
	*item = (struct sorter_item){{hash_word(tasks, end.communicator * 0x9e3779b97f4a7c15), tasks, end.communicator,
	                              end.order, end.logical, end.physical, end.bytes,
	                              (uint64_t)hidden << 32 | flags | cursor->row->number}};
}

/* A device launch has both ends in one record. They get a channel for the device's row, so the join pairs them. */
static void add_launch(struct matcher *matcher, const struct row_cursor *cursor, const uint64_t *words, uint64_t order)
{
	const struct spool_launch launch = *(const struct spool_launch *)words;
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

static uint64_t flags_of(const struct matcher *matcher, const struct spooled_process *process)
{
	bool is_intact = process->path && !process->damage && !process->is_unpaired;
	return (is_intact && !process->end.cut_short && !matcher->uncertain.open.count ? TASK_IS_WHOLE : 0) |
	       (is_intact && process->end.cut_short != CUT_STOPPED ? TASK_COUNTS : 0) |
	       (spooled_process_may_wait(process) ? TASK_MAY_WAIT : 0);
}

static void gather_ends(struct matcher *matcher, struct run *run)
{
	struct router router;
	router_open(&router, &run->worker, &matcher->receives);
	matcher->task_flags = worker_allocate(&run->worker, run->task_count, sizeof *matcher->task_flags);
	ARRAY_EACH (process, run->processes) {
		uncertain_gather(&matcher->uncertain, run, process);
		matcher->task_flags[process->task] = flags_of(matcher, process);
		ARRAY_EACH (row, process->rows) {
			struct end_reader reader;
			end_reader_open(&reader, run, process, row);
			uint64_t launches = 0;
			for (const uint64_t *words; (words = end_reader_next(&reader));) {
				if (spool_operation(*words) == OP_LAUNCH)
					add_launch(matcher, &reader.links.cursor, words, launches++);
				else if (spool_operation(*words) != OP_UNCERTAIN)
					add_end(matcher, run, &router, &reader.links.cursor, words);
			}
			end_reader_close(&reader);
		}
	}
	router_close(&router);
	worker_reduce(&run->worker, matcher->task_flags, run->task_count, REDUCE_MAX);
}

/* Of a channel's sends, or its receives, so far: the call that returned last, and its thread. */
struct posting {
	uint64_t until;
	uint16_t row;
};

/* What the join has found on one channel so far. */
struct channel {
	struct sorter_item key;
	struct posting send, receive;
	uint64_t pairs, most_shown; /* of those with both ends shown */
	uint64_t spare_sends, spare_receives;
	bool has_exact_sizes, sizes_differ, is_simultaneous;
	/* How many pairs are right even if receives were not seen, or if just one send or one receive was not. */
	uint64_t proven_by_time, proven_by_send_size, proven_by_receive_size;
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

static void add_message(struct matcher *matcher, struct channel *channel, struct run *run, const uint64_t *send,
                        const uint64_t *receive)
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
	/* If the send's return was not recorded, it was posted by the time of its arrival at the latest. */
	bool sends_overlap = posting_overlaps(&channel->send, send, sent, left > sent ? left : received);
	bool receives_overlap = posting_overlaps(&channel->receive, receive, posted, received);
	/* A launch, which has no communicator, is never ambiguous. */
	matcher->counts.simultaneous += send[END_COMMUNICATOR] && (sends_overlap || receives_overlap);
	channel->is_simultaneous |= sends_overlap || receives_overlap;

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

static int compare_channels(const uint64_t *a, const uint64_t *b)
{
	for (int word = END_CHANNEL_HASH; word <= END_COMMUNICATOR; word++)
		if (a[word] != b[word])
			return a[word] < b[word] ? -1 : 1;
	return 0;
}

static bool side_is_on(const struct join_side *side, const struct channel *channel)
{
	return side->end && !compare_channels(side->end, channel->key.words);
}

/* Uses up a pair whose ends are both shown. It is right, and so are all before it, if its receive cannot have taken the
 * next send instead, or its send the next receive. */
static void use_shown_pair(struct channel *channel, const struct timebase *timebase, struct join_side *send,
                           struct join_side *receive)
{
	uint64_t tasks = channel->key.words[END_TASKS_AND_TAG], bytes = send->end[END_BYTES];
	uint64_t arrival = receive->end[END_PHYSICAL];
	if (receive->end[END_HIDDEN_AND_ROW] & EXACT_SIZE) {
		channel->has_exact_sizes = true;
		channel->sizes_differ |= receive->end[END_BYTES] != bytes;
	}
	side_use(send, 1);
	side_use(receive, 1);
	if (channel->sizes_differ)
		return;
	if (side_is_on(send, channel) && !send->hidden) {
		if (send->end[END_BYTES] != bytes)
			channel->proven_by_send_size = channel->pairs;
		if (clock_map_time(timebase_clock(timebase, (uint32_t)(tasks >> 48)), send->end[END_LOGICAL]) >
		    clock_map_time(timebase_clock(timebase, (uint16_t)(tasks >> 32)), arrival))
			channel->proven_by_time = channel->pairs;
	}
	if (side_is_on(receive, channel) && !receive->hidden && receive->end[END_BYTES] != bytes)
		channel->proven_by_receive_size = channel->pairs;
}

static bool is_only_counted(const struct join_side *receive)
{
	return receive->end[END_HIDDEN_AND_ROW] & ONLY_COUNTED;
}

static void note_unreceived(struct matcher *matcher, const struct join_side *send)
{
	uint64_t tasks = send->end[END_TASKS_AND_TAG];
	if (!(matcher->task_flags[tasks >> 48] & TASK_MAY_WAIT) ||
	    !(matcher->task_flags[(uint16_t)(tasks >> 32)] & TASK_COUNTS))
		return;
	struct unreceived_send *oldest = map_get(&matcher->unreceived, tasks, send->end[END_COMMUNICATOR]);
	if (oldest)
		*oldest = (struct unreceived_send){oldest->key, send->end[END_ORDER],
		                                   send->hidden ? UINT64_MAX : send->end[END_BYTES]};
}

static void join_channel(struct matcher *matcher, struct run *run, struct channel *channel, struct join_side *send,
                         struct join_side *receive)
{
	struct match_counts *counts = &matcher->counts;
	while (side_is_on(send, channel) && side_is_on(receive, channel)) {
		if (!send->hidden && !receive->hidden && !is_only_counted(receive)) {
			if (channel->pairs++ < channel->most_shown)
				add_message(matcher, channel, run, send->end, receive->end);
			else
				counts->doubtful++;
			use_shown_pair(channel, &run->timebase, send, receive);
			continue;
		}
		uint64_t count = send->left < receive->left ? send->left : receive->left;
		if (is_only_counted(receive))
			counts->unmatched_sends += !send->hidden;
		else if (send->hidden != receive->hidden)
			counts->half_hidden++;
		else if (send->end[END_BYTES] == SPOOL_WITHIN_CALL || receive->end[END_BYTES] == SPOOL_WITHIN_CALL)
			counts->within_call += count;
		side_use(send, count);
		side_use(receive, count);
	}
	if (side_is_on(send, channel))
		note_unreceived(matcher, send);
	for (; side_is_on(send, channel); side_use(send, send->left)) {
		counts->unmatched_sends += !send->hidden;
		channel->spare_sends += send->left;
	}
	/* A hidden receive may be one that was posted and never met. */
	for (; side_is_on(receive, channel); side_use(receive, receive->left)) {
		bool is_spare = !receive->hidden && !is_only_counted(receive);
		counts->unmatched_receives += is_spare;
		channel->spare_receives += is_spare;
	}
}

/* A send or receive that no wrapper saw shifts all later pairs. The counts or the sizes then disagree. */
static uint64_t proven_pairs(const struct matcher *matcher, const struct channel *channel)
{
	uint64_t tasks = channel->key.words[END_TASKS_AND_TAG];
	if (!channel->has_exact_sizes)
		return channel->pairs;
	if (channel->spare_sends && matcher->task_flags[(uint16_t)(tasks >> 32)] & TASK_IS_WHOLE)
		return channel->spare_sends == 1 && channel->proven_by_send_size > channel->proven_by_time
		               ? channel->proven_by_send_size
		               : channel->proven_by_time;
	if (channel->spare_receives && matcher->task_flags[tasks >> 48] & TASK_IS_WHOLE)
		return channel->spare_receives == 1 ? channel->proven_by_receive_size : 0;
	return channel->sizes_differ && !channel->is_simultaneous ? 0 : channel->pairs;
}

/* The first join finds the doubtful channels, and a later one leaves out their unproven pairs. */
static void join(struct matcher *matcher, struct run *run, bool is_first)
{
	struct join_side send = {.sorter = &matcher->sends}, receive = {.sorter = &matcher->receives};
	matcher->counts = matcher->unpaired;
	sorter_close(&matcher->messages);
	sorter_open(&matcher->messages, &run->worker.sorting);
	map_clear(&run->timebase.pairs);
	sorter_rewind(send.sorter);
	sorter_rewind(receive.sorter);
	side_load(&send);
	side_load(&receive);
	if (matcher->doubts.host)
		sorter_rewind(&matcher->doubts);

	for (uint64_t done = 0; send.end || receive.end;) {
		bool sends_first = send.end && (!receive.end || compare_channels(send.end, receive.end) < 0);
		struct channel channel = {.most_shown = UINT64_MAX};
		memcpy(channel.key.words, sends_first ? send.end : receive.end, DOUBT_PROVEN * sizeof(uint64_t));
		const struct sorter_item *doubt = is_first ? NULL : sorter_peek(&matcher->doubts);
		if (doubt && !compare_channels(doubt->words, channel.key.words)) {
			channel.most_shown = doubt->words[DOUBT_PROVEN];
			sorter_pop(&matcher->doubts);
		}
		join_channel(matcher, run, &channel, &send, &receive);
		channel.key.words[DOUBT_PROVEN] = proven_pairs(matcher, &channel);
		if (is_first && channel.key.words[DOUBT_PROVEN] < channel.pairs) {
			if (!matcher->doubts.host)
				sorter_open(&matcher->doubts, &run->worker.sorting);
			*sorter_add(&matcher->doubts) = channel.key;
			matcher->counts.doubtful++;
		}
		if (done / SORTER_ITEMS != (done + channel.pairs) / SORTER_ITEMS)
			worker_progress(&run->worker, "matching messages", done, sorter_size(send.sorter));
		done += channel.pairs;
	}
	worker_reduce(&run->worker, (uint64_t *)&matcher->counts, sizeof matcher->counts / sizeof(uint64_t),
	              REDUCE_SUM);
}

void matcher_run(struct matcher *matcher, struct run *run)
{
	sorter_open(&matcher->sends, &run->worker.sorting);
	sorter_open(&matcher->receives, &run->worker.sorting);
	matcher->unreceived = MAP_WITH(&run->worker.allocator, struct unreceived_send, MOST_UNRECEIVED);
	gather_ends(matcher, run);
	join(matcher, run, true);
	if (matcher->counts.doubtful)
		join(matcher, run, false);

	uint64_t early = matcher->counts.still_early;
	if (early && run->timebase.several) {
		timebase_refine(&run->timebase);
		join(matcher, run, false);
		matcher->counts.early_before = early;
	}
	sorter_close(&matcher->doubts);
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
		*out++ = (struct merge_record){time, (int64_t)MIN(words[MESSAGE_PHYSICAL_SEND], duration),
		                               (uint32_t)(bytes >> 32 << 16) | (uint16_t)tag_and_row, tag};
		*out++ = (struct merge_record){time, (int64_t)MIN(words[MESSAGE_LOGICAL_RECEIVE], duration),
		                               (uint32_t)(tag_and_row >> 32), tag};
		*out++ = (struct merge_record){time, (int64_t)MIN(words[MESSAGE_PHYSICAL_RECEIVE], duration),
		                               (uint32_t)bytes, tag};
	}
	return out;
}

void matcher_close(struct matcher *matcher)
{
	sorter_close(&matcher->uncertain.sorter);
	sorter_close(&matcher->doubts);
	sorter_close(&matcher->sends);
	sorter_close(&matcher->receives);
	sorter_close(&matcher->messages);
}
