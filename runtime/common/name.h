/* name.h: names and labels, as C or Fortran passes them. */
#ifndef RUNTIME_COMMON_NAME_H
#define RUNTIME_COMMON_NAME_H

#include <string.h>

#include "runtime/core/run/say.h"

/* The most that is kept of a name or a label, with its null byte. A thread's stack may be small. */
enum { NAME_BYTES = 1024 };

/* Says so if a name does not fit in `room` bytes. */
static inline void name_check(const char *text, size_t length, size_t room)
{
	if (length >= room)
		say_once("long name", "a name or label is cut to %zu bytes: %.40s...", room - 1, text);
}

/* Copies a Fortran text, which ends at its trailing blanks or at a null byte. */
static inline const char *name_from_fortran(char copy[NAME_BYTES], const char *text, size_t length)
{
	length = strnlen(text, length);
	while (length && text[length - 1] == ' ')
		length--;
	name_check(text, length, NAME_BYTES);
	*(char *)mempcpy(copy, text, length < NAME_BYTES ? length : NAME_BYTES - 1) = '\0';
	return copy;
}

#endif
