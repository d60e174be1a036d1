/* merge-at-exit: a traced program starts this program as it exits, and waits for it. The status is 0 once a result,
 * good or bad, has been reported. */
#include <stdlib.h>

#include "runtime/merger/merger.h"
#include "tools-common/tool.h"

int main(int argc, char **argv)
{
	if (argc < 6)
		tool_exit(EXIT_FAILURE, "this program is for the runtime; use traceprv merge.");
	merger_run(&(struct merger_task){argv[1], argv[2], argv[3], argv[4], argv[5], (const char **)argv + 6}, NULL, 0,
	           tool_say_text, true);
	return EXIT_SUCCESS;
}
