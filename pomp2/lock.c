/* lock.c: critical and ordered sections, and the lock routines. */
#include "runtime/openmp/model/lock.h"

#include "pomp2/hook.h"
#include "runtime/openmp/gomp/gate.h"

/* A handle holds the ID of the frame in which the section is acquired, and that of the section's name or 0. */
static struct region_ids define_critical(const struct region_description *description, struct openmp_location where)
{
	if (!*description->critical_name)
		return (struct region_ids){openmp_construct_define(OPENMP_UNNAMED_LOCK, where), 0};
	return (struct region_ids){openmp_construct_define(OPENMP_NAMED_LOCK, where),
	                           openmp_lock_define_name(description->critical_name)};
}

static struct region_ids define_ordered(const struct region_description *description, struct openmp_location where)
{
	(void)description;
	return (struct region_ids){openmp_construct_define(OPENMP_ORDERED, where), 0};
}

HOT_INLINE enum openmp_construct kind_of(void **critical)
{
	return region_load(critical).inner ? OPENMP_NAMED_LOCK : OPENMP_UNNAMED_LOCK;
}

HOOK_WITH_TEXT(POMP2_Critical_enter, pomp2_critical_enter_,
               openmp_lock_acquiring(hook_region(handle, text, length, define_critical).outer));
HOOK(POMP2_Critical_begin, pomp2_critical_begin_,
     openmp_lock_acquired(kind_of(handle), region_load(handle).outer, region_load(handle).inner));
HOOK(POMP2_Critical_end, pomp2_critical_end_, openmp_lock_releasing(kind_of(handle)));
HOOK(POMP2_Critical_exit, pomp2_critical_exit_, openmp_lock_released(kind_of(handle)));

HOOK_WITH_TEXT(POMP2_Ordered_enter, pomp2_ordered_enter_,
               openmp_lock_acquiring(hook_region(handle, text, length, define_ordered).outer));
HOOK(POMP2_Ordered_begin, pomp2_ordered_begin_, openmp_lock_acquired(OPENMP_ORDERED, region_load(handle).outer, 0));
HOOK(POMP2_Ordered_end, pomp2_ordered_end_, openmp_lock_releasing(OPENMP_ORDERED));
HOOK(POMP2_Ordered_exit, pomp2_ordered_exit_, openmp_lock_released(OPENMP_ORDERED));

#define CALL_SITE ((const char *)__builtin_return_address(0) - 1)

/* The library's routine. By way of its gate, each call would come to the model twice. */
HOT_INLINE openmp_lock_routine *real_routine(openmp_lock_routine *_Atomic *cache, openmp_lock_routine *routine)
{
	openmp_lock_routine *real = atomic_load_explicit(cache, memory_order_relaxed);
	if (UNLIKELY(!real))
		atomic_store_explicit(cache, real = gomp_gate_bypass(routine), memory_order_relaxed);
	return real;
}

#define REAL(routine)                                      \
	({                                                 \
		static openmp_lock_routine *_Atomic cache; \
		real_routine(&cache, routine);             \
	})

#define ROUTINE(result_type, name, library_name, body) \
	openmp_lock_routine library_name;              \
	PUBLIC result_type name(void *lock)            \
	{                                              \
		return body;                           \
	}

/* Fortran's locks differ from C's, so each form calls the library's routines for its language. */
#define LOCK_ROUTINES(init, destroy, test, set, unset, suffix)                                            \
	ROUTINE(void, init##_##suffix, omp_init_##suffix, (void)omp_init_##suffix(lock))                  \
	ROUTINE(void, destroy##_##suffix, omp_destroy_##suffix, (void)omp_destroy_##suffix(lock))         \
	ROUTINE(int, test##_##suffix, omp_test_##suffix, openmp_lock_test(REAL(omp_test_##suffix), lock)) \
	ROUTINE(void, set##_##suffix, omp_set_##suffix,                                                   \
	        openmp_lock_set(REAL(omp_set_##suffix), REAL(omp_test_##suffix), lock, CALL_SITE))        \
	ROUTINE(void, unset##_##suffix, omp_unset_##suffix, openmp_lock_unset(REAL(omp_unset_##suffix), lock))

LOCK_ROUTINES(POMP2_Init, POMP2_Destroy, POMP2_Test, POMP2_Set, POMP2_Unset, lock)
LOCK_ROUTINES(POMP2_Init, POMP2_Destroy, POMP2_Test, POMP2_Set, POMP2_Unset, nest_lock)
LOCK_ROUTINES(pomp2_init, pomp2_destroy, pomp2_test, pomp2_set, pomp2_unset, lock_)
LOCK_ROUTINES(pomp2_init, pomp2_destroy, pomp2_test, pomp2_set, pomp2_unset, nest_lock_)
