/* library_start.c: a constructor for each library that the wrappers link. It brings the runtime's loader into a program
 * that was built plainly, and does not depend on the start files or on gprof. */
#include "runtime/loader/rebind.h"

__attribute__((constructor(101))) void tracecc_library_start(void)
{
	static const char here;
	rebind_fresh(&here);
}
