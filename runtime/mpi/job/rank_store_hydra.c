/* rank_store_hydra.c: the key-value store of Hydra, MPICH's launcher. We speak PMI-1 on the socket that the library
 * also uses. The library's own barrier distributes the values. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "runtime/core/api.h"
#include "runtime/mpi/job/rank_store.h"

static int hydra;
static char store[257], line[1024];

/* Sends one line and reads the one that answers it. */
PRINTF_LIKE(1) static bool ask(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(line, sizeof line, format, arguments), done = 0;
	va_end(arguments);
	while (done < length) {
		ssize_t sent = send(hydra, line + done, length - done, MSG_NOSIGNAL);
		if (sent < 0 && errno != EINTR)
			return false;
		done += sent < 0 ? 0 : (size_t)sent;
	}
	for (done = 0; !done || line[done - 1] != '\n';) {
		ssize_t got = recv(hydra, line + done, sizeof line - 1 - done, 0);
		if (got == 0 || (got < 0 && errno != EINTR))
			return false;
		done += got < 0 ? 0 : (size_t)got;
	}
	line[done] = '\0';
	return true;
}

/* Only Hydra sets MPI_LOCALNRANKS. Slurm offers the same socket, but would not answer the library's second "init". */
static bool post(enum rank_status status)
{
	static bool posted;
	const char *descriptor = getenv("PMI_FD"), *rank = getenv("PMI_RANK"), *name;
	if (posted || !descriptor || !rank || !getenv("MPI_LOCALNRANKS"))
		return posted;
	hydra = (int)strtol(descriptor, NULL, 10);
	posted = ask("cmd=init pmi_version=1 pmi_subversion=1\n") && ask("cmd=get_my_kvsname\n") &&
	         (name = strstr(line, " kvsname=")) && sscanf(name, " kvsname=%256s", store) == 1 &&
	         ask("cmd=put kvsname=%s key=tracecc-%s value=%d\n", store, rank, status);
	return posted;
}

static enum rank_status read_status(int rank)
{
	const char *value = ask("cmd=get kvsname=%s key=tracecc-%d\n", store, rank) ? strstr(line, " value=") : NULL;
	return value ? (enum rank_status)strtol(value + strlen(" value="), NULL, 10) : RANK_UNTRACED;
}

static const char *job_name(void)
{
	return store;
}

const struct rank_store rank_store_hydra = {post, NULL, read_status, job_name};
