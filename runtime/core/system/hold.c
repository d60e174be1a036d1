#include "runtime/core/system/hold.h"

#include <errno.h>
#include <pthread.h>

#include "runtime/core/system/signals.h"

THREAD_LOCAL unsigned hold_depth, thread_hidden;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void hold_begin(struct hold *hold)
{
	hold->error = errno;
	hold->signals = signals_block(SIGNALS_ALL);
	thread_hidden++;
	hold_depth++;
	hold->floating_point = floating_point_save();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold->cancellation);
}

void hold_end(const struct hold *hold)
{
	pthread_setcancelstate(hold->cancellation, NULL);
	floating_point_restore(hold->floating_point);
	hold_depth--;
	thread_hidden--;
	errno = hold->error;
	signals_restore(hold->signals);
}

void hold_lock(struct hold *hold)
{
	hold_begin(hold);
	pthread_mutex_lock(&mutex);
}

void hold_unlock(const struct hold *hold)
{
	pthread_mutex_unlock(&mutex);
	hold_end(hold);
}

bool hold_reset_lock(void)
{
	bool was_free = pthread_mutex_trylock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0;
	pthread_mutex_init(&mutex, NULL);
	return was_free;
}
