/* descriptor.h: the values that go with an I/O call. All need the acquired thread, and keep errno. */
#ifndef RUNTIME_PRELOAD_IO_DESCRIPTOR_H
#define RUNTIME_PRELOAD_IO_DESCRIPTOR_H

#include "runtime/preload/intercept.h"

#define SOURCE RECORD_IO
#define IO_FRAME(name, value) CALL_FRAME(name##_frame, TYPE_IO_CALL, value, STATE_IO, #name "()")

enum { REMEMBERED_DESCRIPTORS = 1 << 16 };

/* Each descriptor's kind in the low byte, and the ID of its file above that; 0 if they are not known. */
extern _Atomic uint32_t descriptor_facts[REMEMBERED_DESCRIPTORS];

uint32_t descriptor_find_facts(int fd);

/* Records the descriptor's number, kind and file, unless it is negative. */
HOT_INLINE void descriptor_note(struct thread *thread, int fd)
{
	if (fd < 0)
		return;
	uint32_t facts =
		fd < REMEMBERED_DESCRIPTORS ? atomic_load_explicit(&descriptor_facts[fd], memory_order_acquire) : 0;
	if (UNLIKELY(!facts))
		facts = descriptor_find_facts(fd);
	thread_value(thread, TYPE_IO_DESCRIPTOR, fd);
	thread_value(thread, TYPE_IO_DESCRIPTOR_KIND, facts & UINT8_MAX);
	if (LIKELY(facts >> 8))
		thread_note(thread, facts >> 8);
}

HOT_INLINE void descriptor_note_request(struct thread *thread, int fd, size_t bytes)
{
	descriptor_note(thread, fd);
	thread_value(thread, TYPE_IO_SIZE, (int64_t)bytes);
}

/* A failure, which is negative, moved nothing. */
HOT_INLINE void descriptor_note_transfer(struct thread *thread, int64_t bytes)
{
	thread_value(thread, TYPE_IO_TRANSFERRED, bytes < 0 ? 0 : bytes);
}

void descriptor_note_name(struct thread *thread, const char *path);

/* Call whenever a descriptor is closed or replaced, recorded or not. It needs no acquired thread. */
HOT_INLINE void descriptor_forget(int fd)
{
	if (fd >= 0 && fd < REMEMBERED_DESCRIPTORS)
		atomic_store_explicit(&descriptor_facts[fd], 0, memory_order_relaxed);
}

HOT_INLINE void descriptor_note_new(struct thread *thread, int fd)
{
	descriptor_forget(fd);
	descriptor_note(thread, fd);
}

#endif
