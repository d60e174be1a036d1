#include "runtime/mpi/job/sessions.h"

#include <stdlib.h>

#include "runtime/loader/object.h"
#include "runtime/mpi/common/communicator.h"

struct open_session {
	struct handle_entry entry;
	MPI_Group everyone;
};

static struct handle_map sessions;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The layer may have been built with an mpi.h that has no sessions. */
static void *function_named(const char *name)
{
	return object_find_first(name, &(struct object){0});
}

/* Where the conversion is a macro, it does nothing. */
static session_handle handle_of(const struct mpi_call *call)
{
	if (!call->binding->fortran)
		return *(const session_handle *)call->session;
	MPI_Fint handle = *(const MPI_Fint *)call->session;
	session_handle (*convert)(MPI_Fint);
	*(void **)&convert = function_named("PMPI_Session_f2c");
	return convert ? convert(handle) : (session_handle)(intptr_t)handle;
}

MPI_Group sessions_open(const struct mpi_call *call)
{
	int (*group_of)(session_handle, const char *, MPI_Group *);
	*(void **)&group_of = function_named("PMPI_Group_from_session_pset");
	struct open_session *session = malloc(sizeof *session);
	if (!session || !group_of || group_of(handle_of(call), "mpi://WORLD", &session->everyone) != MPI_SUCCESS) {
		free(session);
		return MPI_GROUP_NULL;
	}
	pthread_mutex_lock(&lock);
	/* A library may give all sessions one handle, and under another PMPI tool one call passes our wrappers twice. */
	struct open_session *namesake = handle_map_put(&sessions, HANDLE_KEY(handle_of(call)), &session->entry);
	MPI_Group everyone = session->everyone;
	communicator_everyone = everyone;
	pthread_mutex_unlock(&lock);
	if (namesake)
		PMPI_Group_free(&namesake->everyone);
	free(namesake);
	return everyone;
}

bool sessions_close(const struct mpi_call *call)
{
	pthread_mutex_lock(&lock);
	struct open_session *session = call->session ? handle_map_take(&sessions, HANDLE_KEY(handle_of(call))) : NULL;
	communicator_everyone = (MPI_Group)0;
	HANDLE_MAP_EACH (entry, &sessions)
		communicator_everyone = ((struct open_session *)entry)->everyone;
	bool was_last = session && !sessions.count;
	pthread_mutex_unlock(&lock);
	if (session)
		PMPI_Group_free(&session->everyone);
	free(session);
	return was_last;
}
