/* merge-at-exit: a traced program starts it as it exits, and waits for it. Its status is 0 once it has said its result. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/merger/merger.h"

static void say(const char *message)
{
	char line[8192];
	snprintf(line, sizeof line, "%s", message);
	for (char *c = line; *c; c++)
		if ((unsigned char)*c < ' ')
			*c = '?';
	fprintf(stderr, "tracecc: %s\n", line);
}

int main(int argc, char **argv)
{
	if (argc != 6) {
		say("this program is for the runtime; use traceprv merge.");
		return EXIT_FAILURE;
	}
	merger_run(&(struct merger_task){argv[1], argv[2], argv[3], argv[4], argv[5]}, NULL, 0, say, true);
	return EXIT_SUCCESS;
}
