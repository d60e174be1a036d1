/* static_loop.h: flang does not tell the library that a static loop is a loop. With a tool present, the library would
 * then print a warning among the program's output, so such calls are corrected on their way. */
#ifndef RUNTIME_OPENMP_OMPT_STATIC_LOOP_H
#define RUNTIME_OPENMP_OMPT_STATIC_LOOP_H

#define STATIC_LOOP_ENTRY "__kmpc_for_static_init_"

/* Returns what to call in place of `real`, the library's function of that name; or NULL. */
const void *static_loop_gate(const char *name, void *real);

#endif
