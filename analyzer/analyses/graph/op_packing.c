#include "analyzer/analyses/graph/op_packing.h"

#include <glib.h>

#include "analyzer/analyses/graph/ops.h"

enum { MOST_FORMS = 256, SLOT_BITS = 11 };

struct packed_ops {
	uint64_t forms[MOST_FORMS];
	uint16_t fields[OP_PAGE_WORDS];
	uint8_t numbers[OP_PAGE_WORDS];
};

/* Where the bits lie that vary most. */
static inline unsigned shift_of(uint64_t op)
{
	static const uint8_t shifts[16] = {
		[OP_ROW] = OP_SUBJECT_SHIFT,    [OP_MARK] = OP_SUBJECT_SHIFT, [OP_OPEN] = OP_SUBJECT_SHIFT,
		[OP_ARRIVE] = OP_SUBJECT_SHIFT, [OP_EDGE] = OP_SUBJECT_SHIFT, [OP_PHASE] = OP_SUBJECT_SHIFT,
		[OP_WORK] = OP_AMOUNT_SHIFT,    [OP_WAIT] = OP_AMOUNT_SHIFT,  [OP_BLOCKED] = OP_AMOUNT_SHIFT + 4};
	return shifts[op_kind(op)];
}

static size_t pack(const void *page, void *out)
{
	const uint64_t *ops = page;
	struct packed_ops *packed = out;
	int16_t slots[1 << SLOT_BITS], count = 0;
	memset(slots, -1, sizeof slots);
	memset(packed->forms, 0, sizeof packed->forms);
	for (size_t i = 0; i < OP_PAGE_WORDS; i++) {
		uint16_t field = (uint16_t)(ops[i] >> shift_of(ops[i]));
		uint64_t form = ops[i] ^ (uint64_t)field << shift_of(ops[i]);
		size_t slot = form * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
		while (G_LIKELY(slots[slot] >= 0) && G_UNLIKELY(packed->forms[slots[slot]] != form))
			slot = (slot + 1) % G_N_ELEMENTS(slots);
		if (G_UNLIKELY(slots[slot] < 0)) {
			if (count == MOST_FORMS)
				return 0;
			packed->forms[slots[slot] = count++] = form;
		}
		packed->fields[i] = field;
		packed->numbers[i] = (uint8_t)slots[slot];
	}
	return sizeof *packed;
}

static void unpack(const void *restrict in, void *restrict page)
{
	const struct packed_ops *packed = in;
	uint64_t *ops = page, units[MOST_FORMS];
	for (size_t i = 0; i < MOST_FORMS; i++)
		units[i] = UINT64_C(1) << shift_of(packed->forms[i]);
#pragma GCC unroll 4
	for (size_t i = 0; i < OP_PAGE_WORDS; i++)
		ops[i] = packed->forms[packed->numbers[i]] | packed->fields[i] * units[packed->numbers[i]];
}

const struct scratch_packing op_packing = {pack, unpack};
