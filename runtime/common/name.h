/* name.h: names and labels, as C or Fortran passes them. */
#ifndef RUNTIME_COMMON_NAME_H
#define RUNTIME_COMMON_NAME_H

#include <string.h>

/* The most that is kept of a name or a label, with its null byte. A thread's stack may be small. */
enum { NAME_BYTES = 1024 };

/* Copies a Fortran text, which ends at its trailing blanks or at a null byte. */
static inline const char *name_from_fortran(char copy[NAME_BYTES], const char *text, size_t length)
{
	length = strnlen(text, length < NAME_BYTES ? length : NAME_BYTES - 1);
	while (length && text[length - 1] == ' ')
		length--;
	*(char *)mempcpy(copy, text, length) = '\0';
	return copy;
}

#endif
