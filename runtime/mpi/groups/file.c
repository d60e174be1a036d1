/* file.c: files' names, reads and writes, and the calls that all who opened a file make together. */
#include <stdio.h>
#include <sys/param.h>

#include "runtime/core/code/file_name.h"
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/groups/attachment.h"
#include "runtime/mpi/messages/request.h"

static struct handle_map files;

static uint64_t handle_of(const struct mpi_call *call)
{
	return call->file ? HANDLE_KEY(ARGUMENT_HANDLE(call, MPI_File, PMPI_File_f2c, call->file, 0)) : 0;
}

/* As an absolute path, and without the prefix by which ROMIO chooses a driver. Fortran pads with blanks. */
static uint32_t define_name(const struct mpi_call *call)
{
	char given[PATH_MAX], path[2 * PATH_MAX] = "";
	size_t length = call->path ? strnlen(call->path, MIN(call->path_length, sizeof given - 1)) : 0;
	while (call->binding->fortran && length && call->path[length - 1] == ' ')
		length--;
	struct thread *thread = length ? thread_acquire() : NULL;
	if (!thread)
		return 0;
	*(char *)mempcpy(given, call->path, length) = '\0';
	const char *name = given + (call->binding->fortran ? strspn(given, " ") : 0);
	size_t driver = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789");
	name += driver > 1 && strncmp(name + driver, ":/", 2) == 0 ? driver + 1 : 0;
	name += strncmp(name, "./", 2) == 0 ? 2 : 0;
	long folder = *name == '/' ? 0 : SYSTEM_CALL(SYS_getcwd, path, PATH_MAX);
	snprintf(path + strlen(path), PATH_MAX, "%s%s", folder > 2 ? "/" : "", name);
	uint32_t id = file_name_id(TYPE_IO_FILE, path);
	thread_release(thread);
	return id;
}

static void add_name(struct mpi_call *call, uint32_t id)
{
	if (id && call->linked)
		details_add_word(call, OP_NOTE, id, 0);
}

/* Returns the file's group, or NULL. */
static struct mpi_communicator *name_file(struct mpi_call *call)
{
	struct mpi_communicator *group = attachment_find(&files, handle_of(call));
	add_name(call, group ? group->file_name : 0);
	return group;
}

static void describe_path(struct mpi_call *call)
{
	add_name(call, call->file_name = define_name(call));
}

static void describe_opening(struct mpi_call *call)
{
	describe_path(call);
	attachment_describe_making(call);
}

static void keep_file(struct mpi_call *call)
{
	uint64_t handle = call->error == MPI_SUCCESS ? handle_of(call) : 0;
	attachment_keep(call, &files, handle);
	struct mpi_communicator *group = handle ? attachment_find(&files, handle) : NULL;
	if (group)
		group->file_name = call->file_name;
}

static void describe_closing(struct mpi_call *call)
{
	name_file(call);
	attachment_describe_freeing(call, &files, handle_of(call));
}

static void forget_file(struct mpi_call *call)
{
	attachment_forget(call, &files);
}

static void describe_alone(struct mpi_call *call)
{
	name_file(call);
}

static void describe_together(struct mpi_call *call)
{
	link_member(call, name_file(call));
}

static void add_size(struct mpi_call *call)
{
	if (!call->hidden)
		details_add_value(call, TYPE_MPI_IO_SIZE, argument_bytes(call, &call->send, 0));
}

static void describe_transfer(struct mpi_call *call)
{
	add_size(call);
	describe_alone(call);
}

static void describe_transfer_all(struct mpi_call *call)
{
	add_size(call);
	describe_together(call);
}

static void keep_transfer_all(struct mpi_call *call)
{
	if (attachment_find(&files, handle_of(call)))
		request_keep_collective(call);
	else
		request_keep_local(call);
}

BEHAVIOUR(file_open) = {.describe = describe_opening, .absorb = keep_file};
BEHAVIOUR(file_delete) = {.describe = describe_path};
BEHAVIOUR(file_alone) = {.describe = describe_alone};
BEHAVIOUR(file_close) = {.describe = describe_closing, .absorb = forget_file};
BEHAVIOUR(file_all) = {.describe = describe_together};
BEHAVIOUR(transfer) = {.describe = describe_transfer};
BEHAVIOUR(itransfer) = {.describe = describe_transfer, .conclude = request_keep_local};
BEHAVIOUR(transfer_all) = {.describe = describe_transfer_all};
BEHAVIOUR(itransfer_all) = {.describe = describe_transfer_all, .conclude = keep_transfer_all};
