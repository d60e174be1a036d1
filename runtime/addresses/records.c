#include "runtime/addresses/records.h"

/* Both forms are little-endian on the CPUs that have them. */
static uint64_t take(struct ring_reader *ring, unsigned bytes)
{
	uint64_t number = 0;
	for (unsigned i = 0; i < bytes; i++)
		number |= (uint64_t)ring->bytes[ring->next++ & (ring->size - 1)] << 8 * i;
	return number;
}

/* Newer CPUs give the level as a number, older ones as a bit, and some as both. */
static enum memory_level level_of(union perf_mem_data_src source)
{
	static const struct {
		unsigned bit, number;
		enum memory_level level, if_remote;
	} levels[] = {
		{PERF_MEM_LVL_REM_RAM2, 0, LEVEL_FAR_MEMORY, LEVEL_FAR_MEMORY},
		{PERF_MEM_LVL_REM_RAM1, 0, LEVEL_REMOTE_MEMORY, LEVEL_REMOTE_MEMORY},
		{PERF_MEM_LVL_LOC_RAM, PERF_MEM_LVLNUM_RAM, LEVEL_MEMORY, LEVEL_REMOTE_MEMORY},
		{PERF_MEM_LVL_REM_CCE2, 0, LEVEL_FAR_CACHE, LEVEL_FAR_CACHE},
		{PERF_MEM_LVL_REM_CCE1, 0, LEVEL_REMOTE_CACHE, LEVEL_REMOTE_CACHE},
		{PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3, LEVEL_L3, LEVEL_REMOTE_CACHE},
		{0, PERF_MEM_LVLNUM_ANY_CACHE, LEVEL_L3, LEVEL_REMOTE_CACHE},
		{0, PERF_MEM_LVLNUM_L4, LEVEL_L3, LEVEL_REMOTE_CACHE},
		{PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2, LEVEL_L2, LEVEL_L2},
		{PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB, LEVEL_FILL_BUFFER, LEVEL_FILL_BUFFER},
		{PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1, LEVEL_L1, LEVEL_L1},
	};
	for (unsigned i = 0; i < sizeof levels / sizeof *levels; i++)
		if (source.mem_lvl & levels[i].bit || (levels[i].number && source.mem_lvl_num == levels[i].number))
			return source.mem_remote ? levels[i].if_remote : levels[i].level;
	return LEVEL_OTHER;
}

static enum memory_outcome outcome(bool hit, bool missed)
{
	return missed ? LOOKUP_MISS : hit ? LOOKUP_HIT : LOOKUP_UNKNOWN;
}

bool records_next(struct ring_reader *ring, struct address_sample *sample)
{
	while (ring->next + sizeof(struct perf_event_header) <= ring->end) {
		uint64_t start = ring->next, header = take(ring, 8), size = header >> 48;
		if (size < sizeof header || start + size > ring->end)
			break;
		*sample = (struct address_sample){.instruction = take(ring, 8)};
		sample->address = take(ring, 8);
		sample->cycles = (uint32_t)take(ring, 8);
		union perf_mem_data_src source = {take(ring, 8)};
		ring->next = start + size;
		if ((uint32_t)header != PERF_RECORD_SAMPLE)
			continue;
		sample->type = source.mem_op & PERF_MEM_OP_LOAD    ? TYPE_LOAD_ADDRESS
		               : source.mem_op & PERF_MEM_OP_STORE ? TYPE_STORE_ADDRESS
		                                                   : 0;
		sample->level = level_of(source);
		sample->in_level = outcome(source.mem_lvl & PERF_MEM_LVL_HIT, source.mem_lvl & PERF_MEM_LVL_MISS);
		sample->in_tlb = outcome(source.mem_dtlb & PERF_MEM_TLB_HIT, source.mem_dtlb & PERF_MEM_TLB_MISS);
		return true;
	}
	ring->next = ring->end;
	return false;
}

/* A packet's first byte. Its bits 4 and 5 give the size of its payload, which varies for SPE_EVENTS. */
enum {
	SPE_END = 0x01,      /* this, and 0 for padding, have no payload */
	SPE_EXTENDED = 0x20, /* up to 0x23: the high bits of an index, before another header */
	SPE_EVENTS = 0x42,
	SPE_LOAD_OR_STORE = 0x49,
	SPE_TIMESTAMP = 0x71,
	SPE_TOTAL_LATENCY = 0x98,
	SPE_INSTRUCTION = 0xb0,
	SPE_DATA_ADDRESS = 0xb2,
	SPE_SIZE_BITS = 0x30,
};

enum {
	SPE_L1_ACCESS = 1 << 2,
	SPE_L1_REFILL = 1 << 3,
	SPE_TLB_ACCESS = 1 << 4,
	SPE_TLB_WALK = 1 << 5,
	SPE_LAST_CACHE_ACCESS = 1 << 8,
	SPE_LAST_CACHE_MISS = 1 << 9,
	SPE_REMOTE_ACCESS = 1 << 10,
};

static void take_spe_events(struct address_sample *sample, uint64_t events)
{
	sample->level = events & SPE_REMOTE_ACCESS       ? LEVEL_REMOTE_MEMORY
	                : events & SPE_LAST_CACHE_MISS   ? LEVEL_MEMORY
	                : events & SPE_LAST_CACHE_ACCESS ? LEVEL_L3
	                : events & SPE_L1_REFILL         ? LEVEL_L2
	                : events & SPE_L1_ACCESS         ? LEVEL_L1
	                                                 : LEVEL_OTHER;
	sample->in_level = outcome(sample->level != LEVEL_OTHER, false);
	sample->in_tlb = outcome(events & SPE_TLB_ACCESS, events & SPE_TLB_WALK);
}

bool records_next_spe(struct ring_reader *ring, struct address_sample *sample)
{
	const uint64_t without_tag = (1ULL << 56) - 1;
	*sample = (struct address_sample){0};
	while (ring->next < ring->end) {
		unsigned header = (unsigned)take(ring, 1), high_index = 0;
		if ((header & ~3U) == SPE_EXTENDED) {
			high_index = header & 3;
			header = (unsigned)take(ring, 1);
		}
		uint64_t payload = header > SPE_END ? take(ring, 1U << (header >> 4 & 3)) : 0;
		if (ring->next > ring->end || high_index)
			continue;
		if (header == SPE_END || header == SPE_TIMESTAMP)
			return true;
		if (header == SPE_INSTRUCTION)
			sample->instruction = payload & without_tag;
		else if (header == SPE_DATA_ADDRESS)
			sample->address = payload & without_tag;
		else if (header == SPE_TOTAL_LATENCY)
			sample->cycles = payload;
		else if (header == SPE_LOAD_OR_STORE)
			sample->type = payload & 1 ? TYPE_STORE_ADDRESS : TYPE_LOAD_ADDRESS;
		else if ((header & ~(unsigned)SPE_SIZE_BITS) == SPE_EVENTS)
			take_spe_events(sample, payload);
	}
	ring->next = ring->end;
	return false;
}
