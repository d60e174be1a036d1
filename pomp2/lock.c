/* lock.c: critical and ordered sections, and the lock routines. */
#include "runtime/openmp/lock.h"

#include "pomp2/hook.h"

/* The handle's inner number is the ID of the section's name, or 0. */
static struct region_ids define_critical(const struct region_description *description,
                                         const struct openmp_location *where)
{
	(void)where;
	return (struct region_ids){1, *description->critical_name ? openmp_lock_define_name(description->critical_name)
	                                                          : 0};
}

HOT_INLINE struct openmp_lock_kind *kind_of(struct region_ids critical)
{
	return critical.inner ? &openmp_lock_named : &openmp_lock_unnamed;
}

HOOK_WITH_TEXT(POMP2_Critical_enter, pomp2_critical_enter_,
               openmp_lock_acquiring(kind_of(hook_region(handle, text, length, define_critical))));
HOOK(POMP2_Critical_begin, pomp2_critical_begin_,
     openmp_lock_acquired(kind_of(region_load(handle)), region_load(handle).inner));
HOOK(POMP2_Critical_end, pomp2_critical_end_, openmp_lock_releasing(kind_of(region_load(handle))));
HOOK(POMP2_Critical_exit, pomp2_critical_exit_, openmp_lock_released(kind_of(region_load(handle))));

HOOK_WITH_TEXT(POMP2_Ordered_enter, pomp2_ordered_enter_, openmp_lock_acquiring(&openmp_lock_ordered));
HOOK(POMP2_Ordered_begin, pomp2_ordered_begin_, openmp_lock_acquired(&openmp_lock_ordered, 0));
HOOK(POMP2_Ordered_end, pomp2_ordered_end_, openmp_lock_releasing(&openmp_lock_ordered));
HOOK(POMP2_Ordered_exit, pomp2_ordered_exit_, openmp_lock_released(&openmp_lock_ordered));

#define ROUTINE(result_type, name, library_name, body) \
	result_type library_name(void *lock);          \
	PUBLIC result_type name(void *lock)            \
	{                                              \
		return body;                           \
	}

/* Fortran's locks differ from C's, so each form calls the library's routines for its language. */
#define LOCK_ROUTINES(init, destroy, test, set, unset, suffix)                                                      \
	ROUTINE(void, init##_##suffix, omp_init_##suffix, omp_init_##suffix(lock))                                  \
	ROUTINE(void, destroy##_##suffix, omp_destroy_##suffix, omp_destroy_##suffix(lock))                         \
	ROUTINE(int, test##_##suffix, omp_test_##suffix, openmp_lock_test(omp_test_##suffix, lock))                 \
	ROUTINE(void, set##_##suffix, omp_set_##suffix, openmp_lock_set(omp_set_##suffix, omp_test_##suffix, lock)) \
	ROUTINE(void, unset##_##suffix, omp_unset_##suffix, openmp_lock_unset(omp_unset_##suffix, lock))

LOCK_ROUTINES(POMP2_Init, POMP2_Destroy, POMP2_Test, POMP2_Set, POMP2_Unset, lock)
LOCK_ROUTINES(POMP2_Init, POMP2_Destroy, POMP2_Test, POMP2_Set, POMP2_Unset, nest_lock)
LOCK_ROUTINES(pomp2_init, pomp2_destroy, pomp2_test, pomp2_set, pomp2_unset, lock_)
LOCK_ROUTINES(pomp2_init, pomp2_destroy, pomp2_test, pomp2_set, pomp2_unset, nest_lock_)
