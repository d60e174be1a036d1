/* openmp.h: what the files of the OpenMP adapter share. */
#ifndef POMP2_OPENMP_H
#define POMP2_OPENMP_H

#include "runtime/core/code/region.h"

/* These have the same form in every OpenMP library. */
int omp_get_level(void);
int omp_get_max_threads(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);

/* Each of these defines a hook's C and Fortran forms, which call `body` with the handle and the other arguments.
 * A description is given as its text and its length. */

#define HOOK(c_name, fortran_name, body)  \
	PUBLIC void c_name(void **handle) \
	{                                 \
		body(handle);             \
	}                                 \
	ALIAS(fortran_name, c_name)

#define HOOK_WITH_TEXT(c_name, fortran_name, body)                               \
	PUBLIC void c_name(void **handle, const char *text)                      \
	{                                                                        \
		body(handle, text, C_STRING);                                    \
	}                                                                        \
	PUBLIC void fortran_name(void **handle, const char *text, size_t length) \
	{                                                                        \
		body(handle, text, length);                                      \
	}                                                                        \
	_Static_assert(true, "takes a semicolon")

#define HOOK_GIVING_TASK(c_name, fortran_name, body)                                            \
	PUBLIC void c_name(void **handle, int64_t *task, const char *text)                      \
	{                                                                                       \
		body(handle, task, text, C_STRING);                                             \
	}                                                                                       \
	PUBLIC void fortran_name(void **handle, int64_t *task, const char *text, size_t length) \
	{                                                                                       \
		body(handle, task, text, length);                                               \
	}                                                                                       \
	_Static_assert(true, "takes a semicolon")

#define HOOK_TAKING_TASK(c_name, fortran_name, body)                 \
	PUBLIC void c_name(void **handle, int64_t task)              \
	{                                                            \
		body(handle, task);                                  \
	}                                                            \
	PUBLIC void fortran_name(void **handle, const int64_t *task) \
	{                                                            \
		body(handle, *task);                                 \
	}                                                            \
	_Static_assert(true, "takes a semicolon")

/* A frame that is the same wherever it occurs. */
#define FRAME(name, ...) static struct lazy_definition name = {.definition = {__VA_ARGS__}}

/* Returns the definition that shows a region's code as a value of `type`. `kind` is the construct's name. */
uint32_t openmp_define_code(uint32_t type, enum state state, const char *kind,
                            const struct region_description *description);

void POMP2_For_enter(void **handle, const char *text);
void POMP2_Sections_enter(void **handle, const char *text);

/* Whether the calling thread's newest frame is a loop or `sections`. */
bool worksharing_is_innermost(void);

#endif
