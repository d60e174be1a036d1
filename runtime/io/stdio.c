/* stdio.c: I/O on streams, with the 64-bit, unlocked and fortified forms. What glibc then asks of the kernel lies within
 * these calls, and is not shown again. */
#include <stdarg.h>
#include <stdio.h>

#include "runtime/io/descriptor.h"

IO_FRAME(fread, 3);
IO_FRAME(fwrite, 4);
IO_FRAME(fopen, 12);
IO_FRAME(fclose, 15);
IO_FRAME(fflush, 18);
IO_FRAME(fprintf, 19);
IO_FRAME(fputs, 20);
IO_FRAME(fgets, 21);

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

/* Defines the form with a va_list, and the one with an ellipsis, which must not seem to be called from here. */
#define PRINTING(name, list_name, arguments, ...)                                                                      \
	ON_STREAM(int, list_name, fprintf, (__VA_ARGS__, va_list rest), arguments,                                     \
	          descriptor_note_transfer(thread, result))                                                            \
	HOT_INLINE int inline_##name(__VA_ARGS__, va_list rest)                                                        \
	{                                                                                                              \
		RECORD_CALL(int, NEXT(list_name) arguments, fprintf_frame,                                             \
		            descriptor_note(thread, descriptor_of(stream)), descriptor_note_transfer(thread, result)); \
	}                                                                                                              \
	PUBLIC int wrap_##name(__VA_ARGS__, ...) __asm__(#name);                                                       \
	int wrap_##name(__VA_ARGS__, ...)                                                                              \
	{                                                                                                              \
		va_list rest;                                                                                          \
		va_start(rest, format);                                                                                \
		int printed = inline_##name arguments;                                                                 \
		va_end(rest);                                                                                          \
		return printed;                                                                                        \
	}

PRINTING(fprintf, vfprintf, (stream, format, rest), FILE *stream, const char *format)
PRINTING(__fprintf_chk, __vfprintf_chk, (stream, level, format, rest), FILE *stream, int level, const char *format)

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
