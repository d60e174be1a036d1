/* user.c: opari2/pomp2_user_lib.h, for C and Fortran: user regions, and switching recording on and off. */
#include <opari2/pomp2_user_lib.h>

#include "pomp2/hook.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"

/* Bits 32-63 of a user region's handle, so that a handle that was never set to 0 is not taken for a region. */
enum { KNOWN = 0x70c0ffee };

static __attribute__((noinline)) uint32_t define(void **handle, const char *text, size_t length)
{
	uint32_t id = region_define_named(text, length);
	region_store(handle, (struct region_ids){id, KNOWN});
	return id;
}

HOT_INLINE void begin(void **handle, const char *text, size_t length)
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (UNLIKELY(!thread))
		return;
	struct region_ids region = region_load(handle);
	uint32_t id = LIKELY(region.inner == KNOWN) ? region.outer : define(handle, text, length);
	thread_enter(thread, id, clock_ticks());
	thread_release(thread);
}

static __attribute__((noinline, cold)) void complain(struct region_ids region)
{
	if (region.inner != KNOWN) {
		say_once("end", "a region's end has no begin; it is ignored.");
		return;
	}
	const struct definition *definition = definition_of(region.outer);
	say_once("end", "the end of region \"%s\" has no begin, or an enclosing region ended first; it is ignored.",
	         definition->label);
}

HOT_INLINE void end(void **handle)
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (UNLIKELY(!thread))
		return;
	struct region_ids region = region_load(handle);
	if (UNLIKELY(region.inner != KNOWN || !thread_leave(thread, region.outer, clock_ticks())))
		complain(region);
	thread_release(thread);
}

static void assign(void **handle, const char *text, size_t length)
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (thread) {
		define(handle, text, length);
		thread_release(thread);
	}
}

HOOK_WITH_TEXT(POMP2_Begin, pomp2_begin_, if (LIKELY(handle)) begin(handle, text, length));
HOOK(POMP2_End, pomp2_end_, if (LIKELY(handle)) end(handle));
HOOK_WITH_TEXT(POMP2_USER_Assign_handle, pomp2_user_assign_handle_, assign(handle, text, length));

PUBLIC void POMP2_Init(void)
{
	process_settings();
}

PUBLIC void POMP2_Finalize(void)
{
	process_end_recording(0);
}

PUBLIC void POMP2_Off(void)
{
	process_pause(true);
}

PUBLIC void POMP2_On(void)
{
	process_pause(false);
}

ALIAS(pomp2_init_, POMP2_Init);
ALIAS(pomp2_finalize_, POMP2_Finalize);
ALIAS(pomp2_off_, POMP2_Off);
ALIAS(pomp2_on_, POMP2_On);

/* OPARI2's own link step generates these. Regions become known at their first call, so they have nothing to do. */
#define STUB(result_type, name, result)                     \
	PUBLIC __attribute__((weak)) result_type name(void) \
	{                                                   \
		return result;                              \
	}

STUB(size_t, POMP2_USER_Get_num_regions, 0)
STUB(void, POMP2_USER_Init_regions, )
STUB(size_t, POMP2_Get_num_regions, 0)
STUB(void, POMP2_Init_regions, )
STUB(const char *, POMP2_Get_opari2_version, "2.0.7")
