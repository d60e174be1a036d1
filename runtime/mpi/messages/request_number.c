#include "runtime/mpi/messages/request_number.h"

#include "base/array.h"

uint64_t request_numbers_taken[REQUEST_NUMBER_WORDS];

/* It has room for all that were ever taken, so freeing one cannot fail. */
static ARRAY(uint32_t) free_numbers;
static uint32_t high_numbers;

uint32_t request_number_take_high(void)
{
	if (free_numbers.count)
		return free_numbers.items[--free_numbers.count];
	return ARRAY_RESERVE(NULL, free_numbers, high_numbers + 1) ? REQUEST_LOW_NUMBERS + ++high_numbers : 0;
}

void request_number_free_high(uint32_t number)
{
	free_numbers.items[free_numbers.count++] = number;
}
