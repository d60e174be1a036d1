/* Pages of operations come back from the temporary file as they were last written, packed or not. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "analyzer/analyses/graph/op_packing.h"
#include "analyzer/analyses/graph/ops.h"
#include "base/hash.h"

enum { PAGES = 3 * SCRATCH_FRAMES };

/* The amounts and subjects of a page have from 10 to 41 random bits, so some pages have too many forms. */
static uint64_t op_at(uint64_t page, size_t index, uint64_t version)
{
	uint64_t random = hash_word(hash_word(version, page), index), bits = 10 + page % 32;
	enum op_kind kind = random % (OP_PHASE + 1);
	bool is_timed = kind == OP_WORK || kind == OP_WAIT || kind == OP_BLOCKED;
	uint64_t varied = hash_word(random, 0) >> (64 - bits), few = random >> 8 & 1;
	return is_timed ? op_make(kind, (uint32_t)few, varied & OP_MAX_AMOUNT)
	                : op_make(kind, varied % OP_SUBJECTS, few);
}

static void fill(struct scratch *scratch, uint64_t page, uint64_t version)
{
	uint64_t *ops = scratch_page(scratch, page);
	for (size_t i = 0; i < OP_PAGE_WORDS; i++)
		ops[i] = op_at(page, i, version);
}

static void pages_come_back(void **state)
{
	(void)state;
	struct scratch scratch = {OP_PAGE_WORDS * sizeof(uint64_t), .writes_behind = true, .packing = &op_packing};
	for (uint64_t page = 0; page < PAGES; page++)
		fill(&scratch, page, 1);
	for (uint64_t page = 0; page < PAGES; page += 7)
		fill(&scratch, page, 2);
	scratch_settle(&scratch);

	size_t packed = 0;
	for (uint64_t page = 0; page < PAGES; page++) {
		uint64_t buffer[OP_PAGE_WORDS];
		const uint64_t *ops = scratch_read(&scratch, page, buffer);
		for (size_t i = 0; i < OP_PAGE_WORDS; i++)
			assert_int_equal(ops[i], op_at(page, i, page % 7 ? 1 : 2));
		packed += page < scratch.extents.count && scratch.extents.items[page].bytes < scratch.page_bytes / 2;
	}
	assert_in_range(packed, PAGES / 8, PAGES / 2);
	scratch_clear(&scratch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(pages_come_back)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
