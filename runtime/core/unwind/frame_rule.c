#include "runtime/core/unwind/frame_rule.h"

#include <stddef.h>
#include <string.h>

#if defined(__x86_64__)
enum { DWARF_FP = 6, DWARF_SP = 7 };
#elif defined(__aarch64__)
enum { DWARF_FP = 29, DWARF_SP = 31 };
#else
enum { DWARF_FP = INT32_MAX - 1, DWARF_SP = INT32_MAX };
#endif

/* DWARF's DW_CFA codes. The first three have an operand in their low six bits. */
enum cfa_instruction {
	CFA_ADVANCE = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
	CFA_NOP = 0,
	CFA_ADVANCE_1 = 2,
	CFA_ADVANCE_2,
	CFA_ADVANCE_4,
	CFA_OFFSET_EXTENDED,
	CFA_RESTORE_EXTENDED,
	CFA_UNDEFINED,
	CFA_SAME_VALUE,
	CFA_REGISTER,
	CFA_REMEMBER_STATE,
	CFA_RESTORE_STATE,
	CFA_DEFINE,
	CFA_DEFINE_REGISTER,
	CFA_DEFINE_OFFSET,
	CFA_DEFINE_EXPRESSION,
	CFA_EXPRESSION,
	CFA_OFFSET_SIGNED,
	CFA_DEFINE_SIGNED,
	CFA_DEFINE_OFFSET_SIGNED,
	CFA_NEGATE_SIGNING = 0x2d,
	CFA_ARGUMENTS_SIZE,
};

enum { OP_DEREFERENCE = 0x06, OP_REGISTER_0 = 0x70, MOST_REMEMBERED = 8 };

struct cfa_machine {
	const uint8_t *next, *end;
	uint64_t location, code_factor, return_register;
	int64_t data_factor;
	struct frame_rule rule, initial, remembered[MOST_REMEMBERED];
	size_t remembered_count;
};

static uint64_t take_fixed(struct cfa_machine *machine, size_t bytes)
{
	uint64_t number = 0;
	for (size_t i = 0; i < bytes; i++)
		number |= (uint64_t)*machine->next++ << 8 * i;
	return number;
}

static uint64_t take_leb(struct cfa_machine *machine, bool is_signed)
{
	uint64_t number = 0, byte;
	unsigned shift = 0;
	do {
		byte = *machine->next++;
		number |= (byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 63);
	return is_signed && byte & 0x40 ? number | ~0ULL << shift : number;
}

static uint64_t take_number(struct cfa_machine *machine)
{
	return take_leb(machine, false);
}

static int64_t take_factored(struct cfa_machine *machine, bool is_signed)
{
	return (int64_t)(take_leb(machine, is_signed) * (uint64_t)machine->data_factor);
}

static uint8_t base_of(uint64_t number)
{
	return number == DWARF_SP ? BASE_SP : number == DWARF_FP ? BASE_FP : BASE_UNKNOWN;
}

static struct frame_origin origin_at(uint8_t base, int64_t offset, bool is_stored)
{
	return (struct frame_origin){(int32_t)offset, offset == (int32_t)offset ? base : BASE_UNKNOWN, is_stored};
}

/* Understands only a register plus an offset, perhaps dereferenced, as in signals' frames and those that align the
 * stack. */
static struct frame_origin take_expression(struct cfa_machine *machine)
{
	uint64_t bytes = take_number(machine);
	const uint8_t *end = machine->next + bytes;
	unsigned number = *machine->next++ - (unsigned)OP_REGISTER_0;
	struct frame_origin origin = {0};
	if (bytes >= 2 && number < 32) {
		int64_t offset = (int64_t)take_leb(machine, true);
		bool is_stored = machine->next < end && *machine->next == OP_DEREFERENCE;
		origin =
			origin_at(machine->next + is_stored == end ? base_of(number) : BASE_UNKNOWN, offset, is_stored);
	}
	machine->next = end;
	return origin;
}

static void set_register(struct cfa_machine *machine, uint64_t number, struct frame_origin origin)
{
	if (number == DWARF_FP)
		machine->rule.fp = origin;
	else if (number == machine->return_register)
		machine->rule.return_address = origin;
}

static void restore_register(struct cfa_machine *machine, uint64_t number)
{
	set_register(machine, number, number == DWARF_FP ? machine->initial.fp : machine->initial.return_address);
}

/* For the instructions whose first operand is a register. */
static void change_register(struct cfa_machine *machine, enum cfa_instruction instruction, uint64_t number)
{
	struct frame_origin origin = {0};
	switch (instruction) {
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_SIGNED:
		origin = origin_at(BASE_CFA, take_factored(machine, instruction == CFA_OFFSET_SIGNED), true);
		break;
	case CFA_SAME_VALUE:
		origin.base = BASE_UNCHANGED;
		break;
	case CFA_REGISTER:
		take_number(machine);
		break;
	case CFA_EXPRESSION:
		origin = take_expression(machine);
		origin = origin_at(origin.is_stored ? BASE_UNKNOWN : origin.base, origin.offset, true);
		break;
	default:
		break;
	}
	set_register(machine, number, origin);
}

/* False for an instruction that is not understood. */
static bool step(struct cfa_machine *machine)
{
	struct frame_origin *cfa = &machine->rule.cfa;
	uint8_t byte = *machine->next++, operand = byte & 0x3f, base;
	enum cfa_instruction instruction = byte == operand ? byte : byte - operand;
	switch (instruction) {
	case CFA_NOP:
	case CFA_NEGATE_SIGNING:
		return true;
	case CFA_ARGUMENTS_SIZE:
		take_number(machine);
		return true;
	case CFA_ADVANCE:
		machine->location += operand * machine->code_factor;
		return true;
	case CFA_ADVANCE_1:
	case CFA_ADVANCE_2:
	case CFA_ADVANCE_4:
		machine->location += take_fixed(machine, 1U << (instruction - CFA_ADVANCE_1)) * machine->code_factor;
		return true;
	case CFA_OFFSET:
		change_register(machine, CFA_OFFSET_EXTENDED, operand);
		return true;
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_SIGNED:
	case CFA_UNDEFINED:
	case CFA_SAME_VALUE:
	case CFA_REGISTER:
	case CFA_EXPRESSION:
		change_register(machine, instruction, take_number(machine));
		return true;
	case CFA_RESTORE:
	case CFA_RESTORE_EXTENDED:
		restore_register(machine, instruction == CFA_RESTORE ? operand : take_number(machine));
		return true;
	case CFA_REMEMBER_STATE:
		if (machine->remembered_count == MOST_REMEMBERED)
			return false;
		machine->remembered[machine->remembered_count++] = machine->rule;
		return true;
	case CFA_RESTORE_STATE:
		if (!machine->remembered_count)
			return false;
		machine->rule = machine->remembered[--machine->remembered_count];
		return true;
	case CFA_DEFINE:
	case CFA_DEFINE_SIGNED:
		base = base_of(take_number(machine));
		*cfa = origin_at(
			base, instruction == CFA_DEFINE ? (int64_t)take_number(machine) : take_factored(machine, true),
			false);
		return true;
	case CFA_DEFINE_REGISTER:
		*cfa = origin_at(base_of(take_number(machine)), cfa->offset, false);
		return true;
	case CFA_DEFINE_OFFSET:
	case CFA_DEFINE_OFFSET_SIGNED:
		*cfa = origin_at(cfa->base,
		                 instruction == CFA_DEFINE_OFFSET ? (int64_t)take_number(machine)
		                                                  : take_factored(machine, true),
		                 false);
		return true;
	case CFA_DEFINE_EXPRESSION:
		*cfa = take_expression(machine);
		return true;
	}
	return false;
}

/* Runs the entry's instructions that apply at this distance from the function's start. */
static bool run(struct cfa_machine *machine, uint64_t distance)
{
	while (machine->next < machine->end && machine->location <= distance)
		if (!step(machine))
			return false;
	return true;
}

/* Moves to an entry. For a function's entry (FDE), returns the distance back to its common entry (CIE). */
static uint64_t open_entry(struct cfa_machine *machine, const uint8_t *entry)
{
	machine->next = entry;
	uint64_t bytes = take_fixed(machine, 4);
	machine->end = machine->next + bytes;
	return take_fixed(machine, 4) - 4;
}

static size_t take_pointer_size(struct cfa_machine *machine)
{
	unsigned format = *machine->next++ & 7;
	return format ? 1U << (format - 1) : sizeof(void *);
}

/* Reads a common entry up to its instructions. Returns the size of an address in its functions' entries; 0 if the entry
 * is not understood. */
static size_t read_common_entry(struct cfa_machine *machine)
{
	size_t address_size = sizeof(void *), personality_size;
	uint8_t version = *machine->next++;
	const char *letters = (const char *)machine->next;
	machine->next += strlen(letters) + 1;
	if (*letters++ != 'z' || (version != 1 && version != 3))
		return 0;
	machine->code_factor = take_number(machine);
	machine->data_factor = (int64_t)take_leb(machine, true);
	machine->return_register = version == 1 ? take_fixed(machine, 1) : take_number(machine);

	uint64_t bytes = take_number(machine);
	const uint8_t *instructions = machine->next + bytes;
	for (; *letters; letters++) {
		if (*letters == 'R') {
			address_size = take_pointer_size(machine);
		} else if (*letters == 'P') {
			personality_size = take_pointer_size(machine);
			machine->next += personality_size;
		}
		machine->next += *letters == 'L';
		machine->rule.is_signal |= *letters == 'S';
	}
	machine->next = instructions;
	return address_size <= sizeof(void *) ? address_size : 0;
}

/* .eh_frame_hdr, as linkers write it: sorted by function, with offsets from its own start. */
struct eh_frame_index {
	uint8_t version, pointer_format, count_format, row_format;
	int32_t entries;
	uint32_t count;
	struct eh_frame_row {
		int32_t function, entry;
	} rows[];
};

static const struct eh_frame_row *find_row(const struct eh_frame_index *table, uintptr_t address)
{
	static const struct eh_frame_index usual = {
		.version = 1, .pointer_format = 0x1b, .count_format = 0x03, .row_format = 0x3b};
	if (!table || memcmp(table, &usual, offsetof(struct eh_frame_index, entries)) != 0)
		return NULL;
	size_t low = 0, high = table->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (table->rows[middle].function <= (intptr_t)(address - (uintptr_t)table))
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &table->rows[low - 1] : NULL;
}

struct frame_rule frame_rule_at(const void *table, uintptr_t address)
{
	static const struct frame_rule unknown;
	const struct eh_frame_row *row = find_row(table, address);
	if (!row)
		return unknown;
	const uint8_t *entry = (const uint8_t *)table + row->entry;
	uint64_t distance = address - (uintptr_t)((const uint8_t *)table + row->function);

	struct cfa_machine machine = {.rule = {.fp.base = BASE_UNCHANGED, .return_address.base = BASE_UNCHANGED}};
	open_entry(&machine, entry - open_entry(&machine, entry));
	size_t address_size = read_common_entry(&machine);
	if (!address_size || !run(&machine, distance))
		return unknown;
	machine.initial = machine.rule;

	open_entry(&machine, entry);
	machine.next += address_size;
	if (distance >= take_fixed(&machine, address_size))
		return unknown;
	uint64_t skipped = take_number(&machine);
	machine.next += skipped;
	return run(&machine, distance) ? machine.rule : unknown;
}
