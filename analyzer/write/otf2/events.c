#include "analyzer/write/otf2/events.h"

#include <string.h>

struct event_writer {
	const struct archive_definitions *definitions;
	struct steps *steps;
	struct step_reader reader;
	OTF2_EvtWriter *file;
	uint32_t row;
	uint64_t now;

	bool is_in_call, may_block, posts;
	uint64_t entered;          /* when the call was */
	uint64_t blocking_request; /* the receive that has no request, since its own call completes it */

	/* The counters' sums, which are written once all readings of their time have come. */
	OTF2_MetricRef metric;
	bool has_reading;
	uint64_t read_at;
	OTF2_MetricValue sums[ARCHIVE_MOST_COUNTERS];
};

static void write_reading(struct event_writer *writer)
{
	OTF2_Type types[ARCHIVE_MOST_COUNTERS];
	size_t count = writer->definitions->locations[writer->row].counters.count;
	memset(types, OTF2_TYPE_INT64, count);
	writer->now = MAX(writer->now, writer->read_at);
	OTF2_EvtWriter_Metric(writer->file, NULL, writer->now, writer->metric, (uint8_t)count, types, writer->sums);
	writer->has_reading = false;
}

/* A call's own events come at its end, though some have the time of its entry. So a reading within it waits for the exit. */
static inline void write_reading_before(struct event_writer *writer, uint64_t time)
{
	if (writer->has_reading && writer->read_at < time &&
	    (!writer->is_in_call || writer->read_at <= writer->entered))
		write_reading(writer);
}

/* The time for the next event. A location's times never go back. */
static inline uint64_t reach(struct event_writer *writer, uint64_t time)
{
	write_reading_before(writer, time);
	return writer->now = MAX(writer->now, time);
}

static void write_receive_end(struct event_writer *writer, const uint64_t *end)
{
	uint64_t request = end[END_REQUEST];
	if (!end[END_COMPLETES] && writer->may_block && !writer->blocking_request) {
		writer->blocking_request = request;
		return;
	}
	uint64_t time = reach(writer, end[END_MOMENT] / 2);
	uint32_t sender = (uint32_t)end[END_PEER], communicator = (uint32_t)(end[END_PEER] >> 32),
		 tag = (uint32_t)end[END_TAG];
	if (!end[END_COMPLETES]) {
		OTF2_EvtWriter_MpiIrecvRequest(writer->file, NULL, time, request);
	} else if (request == writer->blocking_request) {
		OTF2_EvtWriter_MpiRecv(writer->file, NULL, time, sender, communicator, tag, end[END_BYTES]);
		writer->blocking_request = 0;
	} else {
		OTF2_EvtWriter_MpiIrecv(writer->file, NULL, time, sender, communicator, tag, end[END_BYTES], request);
	}
}

static inline void write_receives_before(struct event_writer *writer, uint64_t moment)
{
	struct sorter *receives = &writer->steps->receives;
	for (const struct sorter_item *end;
	     (end = sorter_peek(receives)) && end->words[END_ROW] == writer->row && end->words[END_MOMENT] < moment;
	     sorter_pop(receives))
		write_receive_end(writer, end->words);
}

static void write_send(struct event_writer *writer, uint64_t time, uint64_t peer)
{
	uint32_t tag = (uint32_t)step_reader_take(&writer->reader);
	uint64_t bytes = step_reader_take(&writer->reader), request = step_reader_take(&writer->reader);
	if (request)
		OTF2_EvtWriter_MpiIsend(writer->file, NULL, time, (uint32_t)peer, (uint32_t)(peer >> 32), tag, bytes,
		                        request);
	else
		OTF2_EvtWriter_MpiSend(writer->file, NULL, time, (uint32_t)peer, (uint32_t)(peer >> 32), tag, bytes);
}

static void write_collective(struct event_writer *writer, enum archive_step kind, uint64_t time,
                             const struct step_meeting *meeting)
{
	uint64_t sent = kind == STEP_COLLECTIVE_POST ? 0 : step_reader_take(&writer->reader);
	uint64_t received = kind == STEP_COLLECTIVE_POST ? 0 : step_reader_take(&writer->reader);
	uint64_t last = step_reader_take(&writer->reader);
	OTF2_CollectiveOp operation = (OTF2_CollectiveOp)meeting->operation;
	if (!meeting->is_whole || meeting->unfinished)
		return;
	writer->steps->unwritten_collectives -= kind != STEP_COLLECTIVE_DONE;
	if (kind == STEP_COLLECTIVE_POST) {
		OTF2_EvtWriter_NonBlockingCollectiveRequest(writer->file, NULL, reach(writer, time), last);
	} else if (kind == STEP_COLLECTIVE_DONE) {
		OTF2_EvtWriter_NonBlockingCollectiveComplete(writer->file, NULL, reach(writer, time), operation,
		                                             meeting->communicator, meeting->root, sent, received,
		                                             last);
	} else {
		OTF2_EvtWriter_MpiCollectiveBegin(writer->file, NULL, reach(writer, time));
		OTF2_EvtWriter_MpiCollectiveEnd(writer->file, NULL, reach(writer, last), operation,
		                                meeting->communicator, meeting->root, sent, received);
	}
}

static void write_team(struct event_writer *writer, enum archive_step kind, uint64_t time,
                       const struct step_meeting *meeting)
{
	OTF2_CommRef team = meeting->communicator;
	if (!meeting->is_whole || !archive_team_has(writer->definitions, team, writer->row))
		return;
	time = reach(writer, time);
	if (kind == STEP_FORK)
		OTF2_EvtWriter_ThreadFork(writer->file, NULL, time, OTF2_PARADIGM_OPENMP,
		                          writer->definitions->communicators.items[team].size);
	else if (kind == STEP_JOIN)
		OTF2_EvtWriter_ThreadJoin(writer->file, NULL, time, OTF2_PARADIGM_OPENMP);
	else if (kind == STEP_TEAM_BEGIN)
		OTF2_EvtWriter_ThreadTeamBegin(writer->file, NULL, time, team);
	else
		OTF2_EvtWriter_ThreadTeamEnd(writer->file, NULL, time, team);
}

static void write_step(struct event_writer *writer, enum archive_step kind, uint64_t time, uint64_t first)
{
	switch (kind) {
	case STEP_ENTER:
		OTF2_EvtWriter_Enter(writer->file, NULL, reach(writer, time), (OTF2_RegionRef)first);
		break;
	case STEP_LEAVE:
		OTF2_EvtWriter_Leave(writer->file, NULL, reach(writer, time), (OTF2_RegionRef)first);
		break;
	case STEP_ENTER_CALL:
	case STEP_ENTER_RECEIVE:
	case STEP_ENTER_POSTING:
		OTF2_EvtWriter_Enter(writer->file, NULL, writer->entered = reach(writer, time), (OTF2_RegionRef)first);
		writer->is_in_call = true;
		writer->may_block = kind == STEP_ENTER_RECEIVE;
		writer->posts = kind == STEP_ENTER_POSTING;
		break;
	case STEP_LEAVE_CALL:
		OTF2_EvtWriter_Leave(writer->file, NULL, reach(writer, time), (OTF2_RegionRef)first);
		writer->is_in_call = writer->may_block = false;
		break;
	case STEP_READING:
		write_reading_before(writer, time);
		writer->sums[first].unsigned_int += step_reader_take(&writer->reader);
		writer->has_reading = true;
		writer->read_at = time;
		break;
	case STEP_SEND:
		write_send(writer, reach(writer, time), first);
		break;
	case STEP_SENT:
		OTF2_EvtWriter_MpiIsendComplete(writer->file, NULL, reach(writer, time), first);
		break;
	case STEP_COLLECTIVE:
	case STEP_COLLECTIVE_POST:
	case STEP_COLLECTIVE_DONE:
		write_collective(writer, kind, time, steps_meeting(writer->steps, first));
		break;
	default:
		write_team(writer, kind, time, steps_meeting(writer->steps, first));
	}
}

static void write_row(struct event_writer *writer)
{
	while (step_reader_has_more(&writer->reader)) {
		uint64_t head = step_reader_take(&writer->reader), time = head >> STEP_KIND_BITS;
		enum archive_step kind = head & ((1 << STEP_KIND_BITS) - 1);
		/* A posting may have the time of its call's exit. */
		write_receives_before(writer, 2 * time + (kind == STEP_LEAVE_CALL ? 1U + writer->posts : 0));
		write_step(writer, kind, time, step_reader_take(&writer->reader));
	}
	write_receives_before(writer, UINT64_MAX);
	write_reading_before(writer, UINT64_MAX);
}

void archive_events_write(struct archive_definitions *definitions, struct steps *steps, OTF2_Archive *archive)
{
	uint64_t *buffer = model_alloc(definitions->model, steps->pages.page_bytes);
	sorter_rewind(&steps->receives);
	for (uint32_t row = 0, metric = 0; row < definitions->model->trace->row_count; row++) {
		struct event_writer writer = {definitions,
		                              steps,
		                              {steps, &steps->rows[row], .buffer = buffer},
		                              OTF2_Archive_GetEvtWriter(archive, row),
		                              row,
		                              .metric = metric};
		write_row(&writer);
		OTF2_EvtWriter_GetNumberOfEvents(writer.file, &definitions->locations[row].events);
		OTF2_Archive_CloseEvtWriter(archive, writer.file);
		metric += definitions->locations[row].counters.count > 0;
	}
}
