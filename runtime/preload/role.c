#include "runtime/preload/role.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/run/release.h"
#include "runtime/preload/intercept.h"
#include "tracerun/protocol/protocol.h"

static const char shells[] = " sh bash dash zsh ksh ksh93 mksh csh bsd-csh tcsh fish busybox ";
static const char launchers[] =
	" env time timeout nice ionice nohup stdbuf setsid setarch chrt prlimit taskset numactl hwloc-bind tracerun ";
static const char mpi_launchers[] = " mpirun mpiexec mpiexec.hydra orterun prterun prte srun aprun jsrun ";
static const char *const system_folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"};

static bool is_listed(const char *path, const char *list)
{
	char word[NAME_MAX + 3];
	snprintf(word, sizeof word, " %s ", basename(path));
	return strstr(list, word);
}

static const char *executable_of(pid_t pid, char path[PATH_MAX])
{
	char link[32];
	snprintf(link, sizeof link, "/proc/%d/exe", pid);
	ssize_t length = readlink(link, path, PATH_MAX - 1);
	path[length > 0 ? length : 0] = '\0';
	return path;
}

/* A shell has a getenv of its own, which need not work before its main. */
static pid_t tracerun_pid(void)
{
	for (char **variable = environ; variable && *variable; variable++)
		if (strncmp(*variable, TRACERUN_PID "=", sizeof TRACERUN_PID) == 0)
			return (pid_t)strtol(*variable + sizeof TRACERUN_PID, NULL, 10);
	return 0;
}

/* Whether it is one of the system's own commands, other than Python or an MPI program. */
static bool is_utility(const char *path)
{
	for (size_t i = 0; i < sizeof system_folders / sizeof *system_folders; i++)
		if (strncmp(path, system_folders[i], strlen(system_folders[i])) == 0)
			return strncmp(basename(path), "python", strlen("python")) != 0 &&
			       !intercept_find_global("PMPI_Init");
	return false;
}

enum process_role role_of_process(void)
{
	static _Atomic enum process_role role;
	if (!role && release_is_foreign())
		role = ROLE_OTHER_RELEASE;
	if (role)
		return role;
	int error = errno;
	char own[PATH_MAX], parent[PATH_MAX];
	executable_of(getpid(), own);
	bool was_named = getpid() == tracerun_pid() || is_listed(executable_of(getppid(), parent), launchers);
	bool stands_by = is_listed(own, shells) || is_listed(own, launchers) || (!was_named && is_utility(own));
	errno = error;
	role = is_listed(own, mpi_launchers) ? ROLE_MPI_LAUNCHER : stands_by ? ROLE_BYSTANDER : ROLE_PROGRAM;
	return role;
}
