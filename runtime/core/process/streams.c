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

/* libstdc++'s cout, clog, basic_ios::rdbuf and basic_filebuf::sync. */
extern PUBLIC char _ZSt4cout[] __attribute__((weak)), _ZSt4clog[] __attribute__((weak));
PUBLIC void *_ZNKSt9basic_iosIcSt11char_traitsIcEE5rdbufEv(void *ios) __attribute__((weak));
PUBLIC int _ZNSt13basic_filebufIcSt11char_traitsIcEE4syncEv(void *buffer) __attribute__((weak));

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

/* After sync_with_stdio(false) the stream has a file buffer of its own. Any other kind of buffer is left alone: it is
 * C's, or its code is the program's. */
static void flush_cxx(char *stream)
{
	enum { OFFSET_OF_IOS = -3, SYNC = 6 }; /* entries of the virtual tables, by the C++ ABI */
	const ptrdiff_t *table = stream && _ZNKSt9basic_iosIcSt11char_traitsIcEE5rdbufEv ? *(ptrdiff_t **)stream : NULL;
	int (***buffer)(void *) =
		table ? _ZNKSt9basic_iosIcSt11char_traitsIcEE5rdbufEv(stream + table[OFFSET_OF_IOS]) : NULL;
	if (buffer && (*buffer)[SYNC] == _ZNSt13basic_filebufIcSt11char_traitsIcEE4syncEv)
		(*buffer)[SYNC](buffer);
}

static _Atomic bool units_are_flushed;

static void flush_units(void)
{
	_gfortran_flush_i4(NULL);
	units_are_flushed = true;
}

/* The flush waits for a unit that is in use, perhaps by the very statement that led here. So a background thread does
 * it, and the caller waits only so long. */
static void flush_fortran(void)
{
	bool started = _gfortran_flush_i4 && background_start(flush_units);
	for (int naps = 0; started && !units_are_flushed && naps < MOST_NAPS; naps++)
		nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

void streams_flush_all(bool is_alone)
{
	thread_hidden++;
	if (is_alone) {
		flush_cxx(_ZSt4cout);
		flush_cxx(_ZSt4clog);
	}
	thread_hidden--;
	streams_flush_c();
	flush_fortran();
}
