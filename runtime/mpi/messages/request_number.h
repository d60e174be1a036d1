/* request_number.h: the numbers by which the trace knows pending requests. The lowest free one is taken, so that the
 * steps of a loop use the same numbers in whatever order their requests complete. */
#ifndef RUNTIME_MPI_MESSAGES_REQUEST_NUMBER_H
#define RUNTIME_MPI_MESSAGES_REQUEST_NUMBER_H

#include "runtime/mpi/common/world.h"

enum { REQUEST_NUMBER_WORDS = 8, REQUEST_LOW_NUMBERS = 64 * REQUEST_NUMBER_WORDS };

/* Bit N stands for number N + 1. */
MODULE_LOCAL extern uint64_t request_numbers_taken[REQUEST_NUMBER_WORDS];

/* Beyond the low numbers, any free one will do. Call these under the lock. */
uint32_t request_number_take_high(void);
void request_number_free_high(uint32_t number);

/* The lowest free number if that is a low one, else 0. Call these two under the lock. */
HOT_INLINE uint32_t request_number_next(void)
{
	for (uint32_t word = 0; word < REQUEST_NUMBER_WORDS; word++)
		if (LIKELY(~request_numbers_taken[word]))
			return 64 * word + (uint32_t)__builtin_ctzll(~request_numbers_taken[word]) + 1;
	return 0;
}

HOT_INLINE void request_number_take_low(uint32_t number)
{
	request_numbers_taken[(number - 1) / 64] |= 1ULL << (number - 1) % 64;
}

/* 0 if there is no memory. */
static inline uint32_t request_number_take(void)
{
	world_lock();
	uint32_t number = request_number_next();
	if (LIKELY(number))
		request_number_take_low(number);
	else
		number = request_number_take_high();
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
