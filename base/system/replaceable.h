/* replaceable.h: the C library's functions that the runtime may call in the middle of an event. A program may define
 * them itself, and its own then get no function hooks. */
#ifndef BASE_SYSTEM_REPLACEABLE_H
#define BASE_SYSTEM_REPLACEABLE_H

#define REPLACEABLE_FUNCTIONS                                                                                          \
	calloc, free, getenv, malloc, memchr, memcmp, memcpy, memmove, mempcpy, memset, qsort, realloc, snprintf,      \
		strcasecmp, strchr, strchrnul, strcmp, strcpy, strcspn, strdup, strlen, strncasecmp, strncmp, strncpy, \
		strnlen, strpbrk, strrchr, strspn, strstr, strtod, strtol, strtoll, strtoul, strtoull, vsnprintf

#endif
