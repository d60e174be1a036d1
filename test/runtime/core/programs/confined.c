/* Records regions, does something that a process with further threads may get wrong, and records again.
 * usage: confined DEED. It prints what came of the deed, which must not depend on tracing. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { REGIONS = 100000, NOBODY = 65534, PATIENCE_MS = 60000 };

static void record(void)
{
	for (int i = 0; i < REGIONS; i++) {
#pragma pomp inst begin(step)
#pragma pomp inst end(step)
	}
}

static int count_threads(int (*is_counted)(int thread))
{
	int count = 0;
	DIR *threads = opendir("/proc/self/task");
	for (const struct dirent *entry; threads && (entry = readdir(threads));)
		count += atoi(entry->d_name) && is_counted(atoi(entry->d_name));
	if (threads)
		closedir(threads);
	return count;
}

static int is_root(int thread)
{
	char path[64];
	struct stat status;
	snprintf(path, sizeof path, "/proc/self/task/%d", thread);
	return stat(path, &status) == 0 && status.st_uid == 0;
}

static int give_up_root(void)
{
	if (system("chmod -R a+rwX .") != 0 || setuid(NOBODY) != 0)
		return -1;
	for (int waited = 0; waited < PATIENCE_MS && count_threads(is_root); waited++)
		usleep(1000);
	return count_threads(is_root);
}

static int runs_elsewhere(int thread)
{
	cpu_set_t own, other;
	sched_getaffinity(0, sizeof own, &own);
	return sched_getaffinity(thread, sizeof other, &other) == 0 && !CPU_EQUAL(&own, &other);
}

static int enter_own_mounts(void)
{
	int fd = open("/proc/self/ns/mnt", O_RDONLY), folder = open(".", O_RDONLY);
	return setns(fd, CLONE_NEWNS) ? errno : fchdir(folder);
}

/* Every thread's attempts to sleep fail from now on. Returns how many threads still use a processor. */
static int forbid_waiting(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_nanosleep, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter))
		return -1;
	poll(NULL, 0, 600);
	struct timespec before, after;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &before);
	poll(NULL, 0, 500);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &after);
	return (after.tv_sec - before.tv_sec) * 1000 + (after.tv_nsec - before.tv_nsec) / 1000000 > 30;
}

/* A signal for the process stays pending while the program blocks it. */
static int await_signal(void)
{
	sigset_t signals;
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	kill(getpid(), SIGTERM);
	record();
	return sigwaitinfo(&signals, NULL);
}

/* The pipe was open when the tracer's threads started. */
static int see_pipe_close(const int *ends)
{
	closefrom(ends[1]);
	struct pollfd reader = {ends[0], POLLIN, 0};
	return poll(&reader, 1, PATIENCE_MS) == 1 && reader.revents & POLLHUP;
}

int main(int argc, char **argv)
{
	const char *deed = argv[argc - 1];
	int ends[2], result = 0;
	if (pipe(ends) != 0)
		return 1;
	record();
	if (strcmp(deed, "unshare") == 0)
		result = unshare(CLONE_NEWUSER) ? errno : 0;
	else if (strcmp(deed, "setns") == 0)
		result = enter_own_mounts();
	else if (strcmp(deed, "setuid") == 0)
		result = give_up_root();
	else if (strcmp(deed, "affinity") == 0)
		result = count_threads(runs_elsewhere);
	else if (strcmp(deed, "seccomp") == 0)
		result = forbid_waiting();
	else if (strcmp(deed, "signal") == 0)
		result = await_signal();
	else if (strcmp(deed, "closefrom") == 0)
		result = see_pipe_close(ends);
	else if (strcmp(deed, "wait") == 0)
		result = waitpid(-1, NULL, __WALL) < 0 ? errno : 0;
	record();
	printf("%d\n", result);
	fflush(stdout);
	if (strcmp(deed, "exit-thread") == 0)
		syscall(SYS_exit, 7);
	return 0;
}
