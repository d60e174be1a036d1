/* nesting.h: keeps a row's stack of frames bounded, and quick to search, when begins and ends do not match.
 *
 * A row is "watched" once an end has searched a deep stack in vain, or once the stack is very deep. All its deep frames
 * then open on the slow path, which notes how far the machine's stack had grown. Recursion grows the machine's stack. A
 * "pile" is a run of frames that opened while it did not grow: those frames were never ended, and are closed. */
#ifndef RUNTIME_CORE_RECORD_NESTING_H
#define RUNTIME_CORE_RECORD_NESTING_H

#include "runtime/core/record/row.h"

/* Call it when a thread takes the row. */
void nesting_reset(struct thread *thread);

/* Before a frame opens at `fast_depth` or deeper. `depth` is the row's, and is lowered if frames have piled up; the
 * caller then closes those. False if recording has stopped. */
bool nesting_prepare(struct thread *thread, uint32_t *depth);

/* A frame of the definition `id`. With `id` 0, any frame of `type` that has the name or, for NULL, an address. */
struct wanted_frame {
	uint32_t id, type;
	const char *name;
};

/* Returns the depth just above the newest such frame; 0 if there is none. */
uint32_t nesting_find(struct thread *thread, struct wanted_frame wanted);

#endif
