#include "pomp2/hook.h"

struct region_ids hook_define_region(void **handle, const char *text, size_t length, hook_definer *define)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return (struct region_ids){0};
	struct region_description description;
	region_describe(&description, text, length);
	struct openmp_location where = {NULL, description.name, description.file, description.line};
	struct region_ids region = region_store(handle, define(&description, where));
	thread_release(thread);
	return region;
}

/* A region's first call carries its string, so OPARI2's initialisers have nothing to do. */
HOOK_WITH_TEXT(POMP2_Assign_handle, pomp2_assign_handle_, );
