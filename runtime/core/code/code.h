/* code.h: definitions for addresses of code. They hold a binary and an offset; the merge finds name, file and line. */
#ifndef RUNTIME_CORE_CODE_CODE_H
#define RUNTIME_CORE_CODE_CODE_H

#include <stdbool.h>

#include "runtime/core/record/definition.h"

/* The ID of the definition of `type` for the function that starts at `address`, or for the instruction there: pass a
 * return address minus 1. Needs an acquired thread. IDs are cached, and stay correct after dlclose. It keeps errno and
 * calls no malloc; with glibc 2.35 or later it is safe in a signal handler. */
uint32_t code_id(uint32_t type, const void *address) CORE_API(code_id);

/* Whether the address lies in a binary that is never unloaded, so that its ID may be kept. */
bool code_is_permanent(const void *address) CORE_API(code_is_permanent);

/* The label of a definition, or its function's name if it has an address. Needs an acquired thread. The first call for
 * an address is slow and calls malloc. */
const char *code_name(uint32_t id) CORE_API(code_name);

#endif
