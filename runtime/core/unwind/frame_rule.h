/* frame_rule.h: how to get from a frame to its caller's, according to .eh_frame (DWARF 5, section 6.4).
 *
 * libgcc's unwinder will not do: it crashed in a sample that was taken during a throw, and it trusts bad tables, where
 * frame.h checks each address before reading it. libunwind's _Unwind_RaiseException could displace libgcc's in the
 * program.
 *
 * Only the stack pointer, the frame pointer and the return address are followed, which is all that compiled code needs
 * outside a few instructions. Anything else is BASE_UNKNOWN. */
#ifndef RUNTIME_CORE_UNWIND_FRAME_RULE_H
#define RUNTIME_CORE_UNWIND_FRAME_RULE_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

enum frame_base { BASE_UNKNOWN, BASE_SP, BASE_FP, BASE_CFA, BASE_UNCHANGED };

/* A value: base plus offset, or the word that is stored there. */
struct frame_origin {
	int32_t offset;
	uint8_t base;
	bool is_stored;
};

struct frame_rule {
	struct frame_origin cfa; /* the canonical frame address: the caller's stack pointer */
	struct frame_origin fp, return_address;
	bool is_signal; /* the caller was interrupted, so its address does not follow a call */
};

/* `table` is the .eh_frame_hdr of the binary that holds the address, or NULL. */
struct frame_rule frame_rule_at(const void *table, uintptr_t address) CORE_API(frame_rule_at);

#endif
