#include "runtime/core/process/streams.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <time.h>

#include "runtime/core/record/background.h"
#include "runtime/core/record/thread.h"

enum { NAP_NS = 50000, MOST_NAPS = 10000 };

/* glibc's list of streams. */
int _IO_ftrylockfile(FILE *stream);
void _IO_funlockfile(FILE *stream), _IO_list_lock(void), _IO_list_unlock(void);
FILE *_IO_iter_begin(void), *_IO_iter_next(FILE *stream);

void _gfortran_flush_i4(const int *unit) __attribute__((weak));

/* fflush(NULL) would wait for a thread that is reading a stream. */
void streams_flush_c(void)
{
	thread_hidden++;
	_IO_list_lock();
	for (FILE *stream = _IO_iter_begin(); stream; stream = _IO_iter_next(stream)) {
		if (__fpending(stream) && _IO_ftrylockfile(stream) == 0) {
			fflush(stream);
			_IO_funlockfile(stream);
		}
	}
	_IO_list_unlock();
	thread_hidden--;
}

static _Atomic bool units_are_flushed;

static void flush_units(void)
{
	_gfortran_flush_i4(NULL);
	units_are_flushed = true;
}

/* The flush waits for a unit that is in use, perhaps by the very statement that led here. So a background thread does
 * it, and the caller waits only so long. */
void streams_flush_fortran(void)
{
	bool started = _gfortran_flush_i4 && background_start(flush_units);
	for (int naps = 0; started && !units_are_flushed && naps < MOST_NAPS; naps++)
		nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}
