/* objects.h: what holds an address: a large block, named after the code that allocated it; a static variable; or a stack. */
#ifndef RUNTIME_ADDRESSES_OBJECTS_H
#define RUNTIME_ADDRESSES_OBJECTS_H

#include "runtime/addresses/hooks.h"
#include "runtime/common/stack.h"

/* Two definitions. */
struct memory_object {
	uint32_t id;
	uint32_t caller; /* of the function that allocated it; else 0 */
};

extern const struct address_hooks objects_hooks;

/* The rest needs an acquired thread and a hold. */

/* Follows the calling thread's stack, after stack_begin and until stack_end. */
void objects_begin_thread(void);
void objects_end_thread(void);

struct memory_object objects_find(uintptr_t address);

/* The definition of the innermost code from `frame` outwards that is the program's own, and not that of a language's
 * library, such as memset or std::vector. Without any, that of the frame itself. `frame` is left at that code. */
uint32_t objects_own_code(struct stack_frame *frame, uint32_t type);

#endif
