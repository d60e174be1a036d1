/* unit.h: cmocka with the headers that it needs, and a seeded source of numbers. */
#ifndef TEST_HARNESS_UNIT_H
#define TEST_HARNESS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/hash.h"

#define TEST(name) static void name(__attribute__((unused)) void **fixture)

static inline uint64_t random_next(uint64_t *seed)
{
	return hash_word(1, ++*seed);
}

#endif
