/* Forks in the way that the first argument names. With a second, the parent records before it does. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <tracecc.h>
#include <unistd.h>

enum { WORKERS = 3 };

static void record(const char *name)
{
	tracecc_begin(name);
	tracecc_end(name);
}

/* The child works once its parent is gone. It keeps standard output, so that a test waits for it. */
static void detach(void)
{
	int parent_lives[2];
	if (pipe(parent_lives) != 0 || fork() != 0)
		return;
	close(parent_lives[1]);
	close(STDERR_FILENO);
	if (read(parent_lives[0], &(char){0}, 1) == 0)
		record("child");
}

static void pool(int replaces_itself)
{
	for (int i = 0; i < WORKERS; i++) {
		if (fork() != 0)
			continue;
		if (replaces_itself)
			execlp("true", "true", (char *)NULL);
		record("child");
		return;
	}
	while (wait(NULL) > 0)
		continue;
	record("parent");
}

int main(int argc, char **argv)
{
	if (argc > 2)
		record("parent");
	if (strcmp(argv[1], "daemon") == 0)
		detach();
	else
		pool(strcmp(argv[1], "exec") == 0);
	return 0;
}
