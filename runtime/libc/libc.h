/* libc.h: the runtime's own forms of the C library's functions whose names a program is free to use.
 *
 * A program's array `flock` or function `link` would otherwise take our calls, from a shared library too. Each module is
 * linked with --wrap for every name that this folder defines, and gets a hidden copy of the definitions. So the rest of
 * the runtime is ordinary C. test/runtime/libc/test_names.py has the names that are left to the C library. */
#ifndef RUNTIME_LIBC_LIBC_H
#define RUNTIME_LIBC_LIBC_H

#include <stdbool.h>

/* Starts a definition. It must be at the start of a line, where CMakeLists.txt finds it. */
#define OWN(name, type, parameters) type __wrap_##name parameters

/* A library in LD_PRELOAD may provide a file system of its own. `find` returns such a library's function of a name, or
 * NULL, and this module then calls it in place of the kernel. Returns whether there was one. */
bool libc_adopt(void *(*find)(const char *name));
bool libc_writes_are_adopted(void);

#endif
