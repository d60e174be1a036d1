/* tool.h: the adapter for LLVM's and Intel's OpenMP libraries, as an OMPT tool.
 *
 * A library takes only one tool. If the process has another, that one is started too: it gets every callback that it asks
 * for, and keeps the library's words for regions and tasks to itself. */
#ifndef RUNTIME_OPENMP_OMPT_TOOL_H
#define RUNTIME_OPENMP_OMPT_TOOL_H

#include "runtime/loader/object.h"
#include "runtime/openmp/ompt/interface.h"

/* Makes the library find this tool. `reference` is its own to ompt_start_tool. Only the first library is served. */
void ompt_tool_offer(const struct object *library, const struct reference *reference);

#endif
