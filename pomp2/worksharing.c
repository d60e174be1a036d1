/* worksharing.c: the constructs that are one frame around their code: loops, sections, single, master and the like. */
#include "pomp2/openmp.h"

HOT_INLINE void step(struct lazy_definition *frame, bool entering)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	uint32_t id = definition_lazy_id(frame);
	if (entering)
		thread_enter(thread, id, clock_ticks());
	else
		thread_leave(thread, id, clock_ticks());
	thread_release(thread);
}

/* CONSTRUCT(name, its entry in C and Fortran, its exit in C and Fortran, its definition) */
#define CONSTRUCT(name, c_entry, fortran_entry, c_exit, fortran_exit, ...)       \
	FRAME(name, __VA_ARGS__);                                                \
	static void enter_##name(void **handle, const char *text, size_t length) \
	{                                                                        \
		(void)handle, (void)text, (void)length;                          \
		step(&name, true);                                               \
	}                                                                        \
	static void exit_##name(void **handle)                                   \
	{                                                                        \
		(void)handle;                                                    \
		step(&name, false);                                              \
	}                                                                        \
	HOOK_WITH_TEXT(c_entry, fortran_entry, enter_##name);                    \
	HOOK(c_exit, fortran_exit, exit_##name)

CONSTRUCT(loop, POMP2_For_enter, pomp2_do_enter_, POMP2_For_exit, pomp2_do_exit_, .type = TYPE_OMP_WORKSHARING,
          .value = 4, .label = "DO");
CONSTRUCT(sections, POMP2_Sections_enter, pomp2_sections_enter_, POMP2_Sections_exit, pomp2_sections_exit_,
          .type = TYPE_OMP_WORKSHARING, .value = 5, .label = "SECTIONS");
CONSTRUCT(single, POMP2_Single_enter, pomp2_single_enter_, POMP2_Single_exit, pomp2_single_exit_,
          .type = TYPE_OMP_WORKSHARING, .value = 6, .label = "SINGLE");
CONSTRUCT(master, POMP2_Master_begin, pomp2_master_begin_, POMP2_Master_end, pomp2_master_end_,
          .type = TYPE_OMP_WORKSHARING, .value = 7, .label = "MASTER");
CONSTRUCT(workshare, POMP2_Workshare_enter, pomp2_workshare_enter_, POMP2_Workshare_exit, pomp2_workshare_exit_,
          .type = TYPE_OMP_WORKSHARING, .value = 8, .label = "WORKSHARE");
CONSTRUCT(atomic, POMP2_Atomic_enter, pomp2_atomic_enter_, POMP2_Atomic_exit, pomp2_atomic_exit_,
          .type = TYPE_OMP_ATOMIC, .value = 1, .state = STATE_SYNCHRONIZATION, .label = "Begin");
CONSTRUCT(flush, POMP2_Flush_enter, pomp2_flush_enter_, POMP2_Flush_exit, pomp2_flush_exit_, .type = TYPE_OMP_FLUSH,
          .value = 1, .state = STATE_SYNCHRONIZATION, .label = "Begin");

bool worksharing_is_innermost(void)
{
	struct thread *thread = thread_self ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return false;
	uint32_t newest = thread->depth ? thread->frames[thread->depth - 1] : 0;
	bool found = newest && (newest == definition_lazy_id(&loop) || newest == definition_lazy_id(&sections));
	thread_release(thread);
	return found;
}

/* The format has no event for the body of a single or of one section: it is work within the construct's frame. */

static void body_edge(void **handle)
{
	(void)handle;
}
HOOK(POMP2_Single_begin, pomp2_single_begin_, body_edge);
HOOK(POMP2_Single_end, pomp2_single_end_, body_edge);
HOOK(POMP2_Section_end, pomp2_section_end_, body_edge);

static void begin_section(void **handle, const char *text, size_t length)
{
	(void)handle, (void)text, (void)length;
}
HOOK_WITH_TEXT(POMP2_Section_begin, pomp2_section_begin_, begin_section);
