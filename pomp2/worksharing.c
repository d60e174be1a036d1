/* worksharing.c: the constructs that are one frame around their code: loops, sections, single, master and the like. */
#include "pomp2/hook.h"

/* A handle holds the ID of the frame. A combined construct has one handle, its parallel region's, whose body is at the
 * same place. */
#define CONSTRUCT(construct, c_entry, fortran_entry, c_exit, fortran_exit)                            \
	static struct region_ids define_##construct(const struct region_description *description,     \
	                                            struct openmp_location where)                     \
	{                                                                                             \
		(void)description;                                                                    \
		return (struct region_ids){openmp_construct_define(construct, where), 0};             \
	}                                                                                             \
	HOOK_WITH_TEXT(c_entry, fortran_entry,                                                        \
	               step(construct, hook_region(handle, text, length, define_##construct), true)); \
	HOOK(c_exit, fortran_exit, step(construct, region_load(handle), false))

HOT_INLINE void step(enum openmp_construct construct, struct region_ids region, bool enters)
{
	struct thread *thread = region.outer ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint32_t id = region.inner ? openmp_construct_like(construct, hook_place(region)) : region.outer;
	if (enters)
		thread_enter(thread, id, clock_ticks());
	else
		thread_leave(thread, id, clock_ticks());
	thread_release(thread);
}

CONSTRUCT(OPENMP_LOOP, POMP2_For_enter, pomp2_do_enter_, POMP2_For_exit, pomp2_do_exit_);
CONSTRUCT(OPENMP_SECTIONS, POMP2_Sections_enter, pomp2_sections_enter_, POMP2_Sections_exit, pomp2_sections_exit_);
CONSTRUCT(OPENMP_SINGLE, POMP2_Single_enter, pomp2_single_enter_, POMP2_Single_exit, pomp2_single_exit_);
CONSTRUCT(OPENMP_MASTER, POMP2_Master_begin, pomp2_master_begin_, POMP2_Master_end, pomp2_master_end_);
CONSTRUCT(OPENMP_WORKSHARE, POMP2_Workshare_enter, pomp2_workshare_enter_, POMP2_Workshare_exit, pomp2_workshare_exit_);
CONSTRUCT(OPENMP_ATOMIC, POMP2_Atomic_enter, pomp2_atomic_enter_, POMP2_Atomic_exit, pomp2_atomic_exit_);
CONSTRUCT(OPENMP_FLUSH, POMP2_Flush_enter, pomp2_flush_enter_, POMP2_Flush_exit, pomp2_flush_exit_);

/* The format has no event for the body of a single or of one section: it is work within the construct's frame. */
HOOK(POMP2_Single_begin, pomp2_single_begin_, );
HOOK(POMP2_Single_end, pomp2_single_end_, );
HOOK_WITH_TEXT(POMP2_Section_begin, pomp2_section_begin_, );
HOOK(POMP2_Section_end, pomp2_section_end_, );
