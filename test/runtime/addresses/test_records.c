/* The CPUs' own records and descriptions, constructed from their formats. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/addresses/pmu.h"
#include "runtime/addresses/records.h"
#include "test/harness/unit.h"

static uint8_t bytes[256];
static struct ring_reader ring;

static void start_ring_at(uint64_t position)
{
	ring = (struct ring_reader){bytes, sizeof bytes, position, position};
}

static void put(const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		bytes[ring.end++ % sizeof bytes] = ((const uint8_t *)data)[i];
}

static void put_sample(uint64_t address, uint64_t weight, uint64_t source)
{
	put(&(struct perf_event_header){PERF_RECORD_SAMPLE, 0, 40}, 8);
	put((uint64_t[]){0x401000, address, weight, source}, 32);
}

static void expect(bool (*next)(struct ring_reader *, struct address_sample *), struct address_sample wanted)
{
	struct address_sample found;
	assert_true(next(&ring, &found));
	assert_int_equal(found.type, wanted.type);
	assert_int_equal(found.instruction, wanted.instruction);
	assert_int_equal(found.address, wanted.address);
	assert_int_equal(found.cycles, wanted.cycles);
	assert_int_equal(found.level, wanted.level);
	assert_int_equal(found.in_level, wanted.in_level);
	assert_int_equal(found.in_tlb, wanted.in_tlb);
}

#define EXPECT(next, ...) expect(next, (struct address_sample){__VA_ARGS__})

TEST(test_kernel_records)
{
	const uint64_t load = PERF_MEM_S(OP, LOAD), hit = PERF_MEM_S(LVL, HIT), remote = PERF_MEM_S(REMOTE, REMOTE);
	start_ring_at(1000); /* so the first record wraps */
	put_sample(0x7000, 5, load | hit | PERF_MEM_S(LVL, L1) | PERF_MEM_S(TLB, HIT));
	put(&(struct perf_event_header){PERF_RECORD_LOST, 0, 24}, 8);
	put((uint64_t[]){1, 2}, 16);
	put_sample(0x7040, 410, load | hit | PERF_MEM_S(LVLNUM, RAM) | remote | PERF_MEM_S(TLB, MISS));
	put_sample(0x7080, 250, load | hit | PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, RAM));
	put_sample(0x70c0, 0, PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L1));
	put_sample(0, 0, PERF_MEM_S(OP, NA)); /* IBS samples every kind of operation */
	put(&(struct perf_event_header){PERF_RECORD_SAMPLE, 0, 40}, 8);

	EXPECT(records_next, TYPE_LOAD_ADDRESS, 0x401000, 0x7000, 5, LEVEL_L1, LOOKUP_HIT, LOOKUP_HIT);
	EXPECT(records_next, TYPE_LOAD_ADDRESS, 0x401000, 0x7040, 410, LEVEL_REMOTE_MEMORY, LOOKUP_HIT, LOOKUP_MISS);
	EXPECT(records_next, TYPE_LOAD_ADDRESS, 0x401000, 0x7080, 250, LEVEL_MEMORY, LOOKUP_HIT, LOOKUP_UNKNOWN);
	EXPECT(records_next, TYPE_STORE_ADDRESS, 0x401000, 0x70c0, 0, LEVEL_L1, LOOKUP_MISS, LOOKUP_UNKNOWN);
	EXPECT(records_next, .instruction = 0x401000);
	assert_false(records_next(&ring, &(struct address_sample){0}));
}

TEST(test_spe_packets)
{
	static const char packets[] = "\xb0\x00\x10\x40\0\0\0\0\x80" /* the instruction, with its exception level */
				      "\x99\x07\0"                   /* the latency of issue */
				      "\x98\x2c\x01"                 /* the total */
				      "\x21\x98\x09\0"               /* another counter, with an extended index */
				      "\x52\x3e\x03"                 /* it missed the TLB and all caches */
				      "\x49\0"                       /* a load */
				      "\xb2\x40\x70\0\0\0\0\0\x0b"   /* its address, with a tag */
				      "\0\0\0\x71\1\1\1\1\1\1\1\1"   /* padding, and a timestamp */
				      "\xb0\x04\x10\x40\0\0\0\0\x80\x42\x16\x49\x01\xb2\x80\x70\0\0\0\0\0\0\x01"
				      "\xb0\x08\x10"; /* cut off */
	start_ring_at(250);
	put(packets, sizeof packets - 1);
	EXPECT(records_next_spe, TYPE_LOAD_ADDRESS, 0x401000, 0x7040, 300, LEVEL_MEMORY, LOOKUP_HIT, LOOKUP_MISS);
	EXPECT(records_next_spe, TYPE_STORE_ADDRESS, 0x401004, 0x7080, 0, LEVEL_L1, LOOKUP_HIT, LOOKUP_HIT);
	assert_false(records_next_spe(&ring, &(struct address_sample){0}));
}

TEST(test_unit_descriptions)
{
	/* A folder has no text. */
	static const char *const files[][2] = {{"cpu", NULL},
	                                       {"cpu/format", NULL},
	                                       {"cpu/events", NULL},
	                                       {"cpu/type", "4\n"},
	                                       {"cpu/format/event", "config:0-7,32-35\n"},
	                                       {"cpu/format/umask", "config:8-15\n"},
	                                       {"cpu/format/ldlat", "config1:0-15\n"},
	                                       {"cpu/format/swfilt", "config2:0\n"},
	                                       {"cpu/events/mem-loads", "event=0x1cd,umask=0x1,ldlat=3\n"}};
	enum { COUNT = sizeof files / sizeof *files };
	char folder[] = "/tmp/tracecc-test-XXXXXX", paths[COUNT][64];
	assert_non_null(mkdtemp(folder));
	for (size_t i = 0; i < COUNT; i++) {
		snprintf(paths[i], sizeof *paths, "%s/%s", folder, files[i][0]);
		FILE *file = files[i][1] ? fopen(paths[i], "w") : NULL;
		assert_true(file ? fputs(files[i][1], file) >= 0 && fclose(file) == 0 : mkdir(paths[i], 0700) == 0);
	}

	struct perf_event_attr attributes = {0};
	assert_true(pmu_describe(folder, "cpu", "mem-loads,ldlat=28,swfilt", &attributes));
	assert_int_equal(attributes.type, 4);
	assert_int_equal(attributes.config, 0x1000001cd);
	assert_int_equal(attributes.config1, 28);
	assert_int_equal(attributes.config2, 1);
	assert_false(pmu_describe(folder, "cpu", "mem-stores", &attributes));
	assert_false(pmu_describe(folder, "ibs_op", "swfilt", &attributes));
	for (size_t i = COUNT; i--;)
		remove(paths[i]);
	remove(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(test_kernel_records), cmocka_unit_test(test_spe_packets),
	                                   cmocka_unit_test(test_unit_descriptions)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
