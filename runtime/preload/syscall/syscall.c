/* syscall.c: starting processes, waiting for them, and yielding. fork, vfork and exec are in preload/exec.c. */
#include <stdio.h>
#include <sys/types.h>

#include "runtime/preload/intercept.h"

#define SOURCE RECORD_SYSCALL

CALL_FRAME(waiting, TYPE_PROCESS_CALL, 2, STATE_BLOCKED, "wait()");
CALL_FRAME(waiting_for, TYPE_PROCESS_CALL, 3, STATE_BLOCKED, "waitpid()");
CALL_FRAME(commanding, TYPE_PROCESS_CALL, 5, STATE_SCHEDULING, "system()");
CALL_FRAME(spawning, TYPE_PROCESS_CALL, 6, STATE_SCHEDULING, "posix_spawn()");
CALL_FRAME(piping, TYPE_PROCESS_CALL, 7, STATE_SCHEDULING, "popen()");
CALL_FRAME(yielding, TYPE_SYSTEM_CALL, 1, STATE_SCHEDULING, "sched_yield()");

#define SPAWN_PARAMETERS                                                                                  \
	(pid_t * child, const char *file, const void *actions, const void *attributes, char *const *argv, \
	 char *const *envp)

RECORDED(pid_t, wait, (int *status), (status), waiting, , )
RECORDED(pid_t, wait3, (int *status, int options, void *usage), (status, options, usage), waiting, , )
RECORDED(pid_t, waitpid, (pid_t child, int *status, int options), (child, status, options), waiting_for, , )
RECORDED(pid_t, wait4, (pid_t child, int *status, int options, void *usage), (child, status, options, usage),
         waiting_for, , )
RECORDED(int, waitid, (int kind, id_t id, void *details, int options), (kind, id, details, options), waiting_for, , )
RECORDED(int, system, (const char *command), (command), commanding, , )
RECORDED(int, posix_spawn, SPAWN_PARAMETERS, (child, file, actions, attributes, argv, envp), spawning, , )
RECORDED(int, posix_spawnp, SPAWN_PARAMETERS, (child, file, actions, attributes, argv, envp), spawning, , )
RECORDED(FILE *, popen, (const char *command, const char *mode), (command, mode), piping, , )
RECORDED(int, sched_yield, (void), (), yielding, , )
