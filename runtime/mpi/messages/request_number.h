/* request_number.h: the numbers by which the trace knows pending requests. The lowest free one is taken, so that the
 * steps of a loop use the same numbers in whatever order their requests complete. */
#ifndef RUNTIME_MPI_MESSAGES_REQUEST_NUMBER_H
#define RUNTIME_MPI_MESSAGES_REQUEST_NUMBER_H

#include "runtime/mpi/common/world.h"

enum { REQUEST_NUMBER_WORDS = 8, REQUEST_LOW_NUMBERS = 64 * REQUEST_NUMBER_WORDS };

/* Bit N stands for number N + 1. */
extern uint64_t request_numbers_taken[REQUEST_NUMBER_WORDS];

/* Beyond the low numbers, any free one will do. Call these under the lock. */
uint32_t request_number_take_high(void);
void request_number_free_high(uint32_t number);

/* 0 if there is no memory. */
HOT_INLINE uint32_t request_number_take(void)
{
	world_lock();
	uint32_t word = 0, number;
	while (UNLIKELY(word < REQUEST_NUMBER_WORDS && !~request_numbers_taken[word]))
		word++;
	if (LIKELY(word < REQUEST_NUMBER_WORDS)) {
		uint64_t taken = request_numbers_taken[word];
		request_numbers_taken[word] = taken | (taken + 1);
		number = 64 * word + (uint32_t)__builtin_ctzll(~taken) + 1;
	} else {
		number = request_number_take_high();
	}
	world_unlock();
	return number;
}

HOT_INLINE void request_number_free(uint32_t number)
{
	world_lock();
	if (LIKELY(number <= REQUEST_LOW_NUMBERS))
		request_numbers_taken[(number - 1) / 64] &= ~(1ULL << (number - 1) % 64);
	else
		request_number_free_high(number);
	world_unlock();
}

#endif
