#include "runtime/core/system/hold.h"

#include <errno.h>

#include "runtime/core/system/signals.h"

THREAD_LOCAL unsigned hold_depth, thread_hidden;

pthread_mutex_t core_lock = PTHREAD_MUTEX_INITIALIZER;

struct hold hold_begin(pthread_mutex_t *mutex)
{
	struct hold hold = {.error = errno, .signals = signals_block(SIGNALS_ALL), .mutex = mutex};
	thread_hidden++;
	hold_depth++;
	hold.floating_point = floating_point_save();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold.cancellation);
	if (mutex)
		pthread_mutex_lock(mutex);
	return hold;
}

void hold_end(const struct hold *hold)
{
	if (hold->mutex)
		pthread_mutex_unlock(hold->mutex);
	pthread_setcancelstate(hold->cancellation, NULL);
	floating_point_restore(hold->floating_point);
	hold_depth--;
	thread_hidden--;
	errno = hold->error;
	signals_restore(hold->signals);
}

bool hold_reset_lock(void)
{
	bool was_free = pthread_mutex_trylock(&core_lock) == 0 && pthread_mutex_unlock(&core_lock) == 0;
	pthread_mutex_init(&core_lock, NULL);
	return was_free;
}
