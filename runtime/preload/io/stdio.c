/* stdio.c: I/O on streams, with the 64-bit, unlocked and fortified forms. What glibc then asks of the kernel lies
 * within these calls, and is not shown again. */
#include <stdarg.h>
#include <stdio.h>

#include "runtime/preload/io/descriptor.h"

IO_FRAME(fread, 3);
IO_FRAME(fwrite, 4);
IO_FRAME(fopen, 12);
IO_FRAME(fclose, 15);
IO_FRAME(fflush, 18);
IO_FRAME(fprintf, 19);
IO_FRAME(fputs, 20);
IO_FRAME(fgets, 21);
IO_FRAME(printf, 22);
IO_FRAME(puts, 23);
IO_FRAME(getline, 24);
IO_FRAME(fscanf, 25);
IO_FRAME(fseek, 26);

/* fileno would set errno for a stream in memory. */
static int descriptor_of(const FILE *stream)
{
	return stream ? stream->_fileno : -1;
}

#define ITEMS size_t size, size_t count, FILE *stream

#define TRANSFER(name, shown_as, parameters, arguments)                                  \
	RECORDED(size_t, name, parameters, arguments, shown_as##_frame,                  \
	         descriptor_note_request(thread, descriptor_of(stream), (size * count)), \
	         descriptor_note_transfer(thread, (int64_t)(size * result)))

#define ON_STREAM(result_type, name, shown_as, parameters, arguments, on_exit) \
	RECORDED(result_type, name, parameters, arguments, shown_as##_frame,   \
	         descriptor_note(thread, descriptor_of(stream)), on_exit)

#define LINE_READ descriptor_note_transfer(thread, result ? (int64_t)strlen(result) : 0)

/* The functions that have a second name with _unlocked in it. */
#define WITH_LOCKING(how)                                                                                           \
	TRANSFER(fread##how, fread, (void *data, ITEMS), (data, size, count, stream))                               \
	TRANSFER(__fread##how##_chk, fread, (void *data, size_t room, ITEMS), (data, room, size, count, stream))    \
	TRANSFER(fwrite##how, fwrite, (const void *data, ITEMS), (data, size, count, stream))                       \
	ON_STREAM(int, fflush##how, fflush, (FILE * stream), (stream), )                                            \
	ON_STREAM(char *, fgets##how, fgets, (char *line, int size, FILE *stream), (line, size, stream), LINE_READ) \
	ON_STREAM(char *, __fgets##how##_chk, fgets, (char *line, size_t room, int size, FILE *stream),             \
	          (line, room, size, stream), LINE_READ)                                                            \
	ON_STREAM(int, fputs##how, fputs, (const char *text, FILE *stream), (text, stream),                         \
	          descriptor_note_transfer(thread, result < 0 ? 0 : (int64_t)strlen(text)))

WITH_LOCKING()
WITH_LOCKING(_unlocked)

RECORDED(int, puts, (const char *text), (text), puts_frame, descriptor_note(thread, descriptor_of(stdout)),
         descriptor_note_transfer(thread, result < 0 ? 0 : (int64_t)strlen(text) + 1))

#define RESULT_MOVED descriptor_note_transfer(thread, result)
#define LINE char **line, size_t *room

ON_STREAM(ssize_t, getline, getline, (LINE, FILE *stream), (line, room, stream), RESULT_MOVED)
ON_STREAM(ssize_t, getdelim, getline, (LINE, int end, FILE *stream), (line, room, end, stream), RESULT_MOVED)
ON_STREAM(ssize_t, __getdelim, getline, (LINE, int end, FILE *stream), (line, room, end, stream), RESULT_MOVED)
ON_STREAM(int, fseek, fseek, (FILE * stream, long offset, int from), (stream, offset, from), )
ON_STREAM(int, fseeko, fseek, (FILE * stream, off_t offset, int from), (stream, offset, from), )
ON_STREAM(int, fseeko64, fseek, (FILE * stream, off64_t offset, int from), (stream, offset, from), )

/* Defines the form with a va_list and the form with an ellipsis. The second repeats the body, so that CALLER is the
 * program. */
#define FORMATTED(name, list_name, shown_as, fd, on_exit, arguments, ...)                                            \
	RECORDED(int, list_name, (__VA_ARGS__, va_list rest), arguments, shown_as##_frame,                           \
	         descriptor_note(thread, fd), on_exit)                                                               \
	HOT_INLINE int inline_##name(__VA_ARGS__, va_list rest)                                                      \
	{                                                                                                            \
		RECORD_CALL(int, NEXT(list_name) arguments, shown_as##_frame, descriptor_note(thread, fd), on_exit); \
	}                                                                                                            \
	PUBLIC int wrap_##name(__VA_ARGS__, ...) __asm__(#name);                                                     \
	int wrap_##name(__VA_ARGS__, ...)                                                                            \
	{                                                                                                            \
		va_list rest;                                                                                        \
		va_start(rest, format);                                                                              \
		int count = inline_##name arguments;                                                                 \
		va_end(rest);                                                                                        \
		return count;                                                                                        \
	}

#define FORMAT const char *format

FORMATTED(fprintf, vfprintf, fprintf, descriptor_of(stream), RESULT_MOVED, (stream, format, rest), FILE *stream, FORMAT)
FORMATTED(__fprintf_chk, __vfprintf_chk, fprintf, descriptor_of(stream), RESULT_MOVED, (stream, level, format, rest),
          FILE *stream, int level, FORMAT)
FORMATTED(dprintf, vdprintf, fprintf, fd, RESULT_MOVED, (fd, format, rest), int fd, FORMAT)
FORMATTED(__dprintf_chk, __vdprintf_chk, fprintf, fd, RESULT_MOVED, (fd, level, format, rest), int fd, int level,
          FORMAT)
FORMATTED(printf, vprintf, printf, descriptor_of(stdout), RESULT_MOVED, (format, rest), FORMAT)
FORMATTED(__printf_chk, __vprintf_chk, printf, descriptor_of(stdout), RESULT_MOVED, (level, format, rest), int level,
          FORMAT)

/* Each edition of C has its own scanf. None tells how many bytes it read. */
#define SCANNING(edition)                                                                                     \
	FORMATTED(edition##fscanf, edition##vfscanf, fscanf, descriptor_of(stream), , (stream, format, rest), \
	          FILE *stream, FORMAT)                                                                       \
	FORMATTED(edition##scanf, edition##vscanf, fscanf, descriptor_of(stdin), , (format, rest), FORMAT)

SCANNING()
SCANNING(__isoc99_)
SCANNING(__isoc23_)

#define OPENING(name, parameters, arguments)                                                           \
	RECORDED(FILE *, name, parameters, arguments, fopen_frame, descriptor_note_name(thread, path), \
	         descriptor_note_new(thread, descriptor_of(result)))

OPENING(fopen, (const char *path, const char *mode), (path, mode))
OPENING(fopen64, (const char *path, const char *mode), (path, mode))
OPENING(freopen, (const char *path, const char *mode, FILE *stream), (path, mode, stream))
OPENING(freopen64, (const char *path, const char *mode, FILE *stream), (path, mode, stream))

#define CLOSING(name)                                                                       \
	INTERCEPTOR(int, name, (FILE * stream))                                             \
	{                                                                                   \
		int fd = descriptor_of(stream);                                             \
		RECORD_CALL(int, (descriptor_forget(fd), NEXT(name)(stream)), fclose_frame, \
		            descriptor_note(thread, fd), );                                 \
	}

CLOSING(fclose)
CLOSING(pclose)
