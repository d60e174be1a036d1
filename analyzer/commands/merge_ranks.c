/* merge_ranks.c: traceprv merge under mpirun. traceprv loads MPI only here, so that it runs on any login node. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/commands/command.h"
#include "base/system/job_environment.h"
#include "base/transport.h"
#include "settings/mpi_layer.h"

/* How long MPI may take to start. */
enum { START_SECONDS = 30, RANKS_A_SECOND = 10 };

typedef int merge_job(int (*work)(struct transport *transport, void *context), void *context);

struct merge_call {
	const struct subcommand *command;
	char **argv;
	struct job_environment job;
	_Atomic bool is_decided; /* whether the ranks merge together */
};

/* Any MPI will do that the launcher can start, and Open MPI aborts under one that it does not know. */
static const char *interfaces_of_launcher(void)
{
	if (getenv("OMPI_COMM_WORLD_RANK"))
		return "openmpi";
	if (getenv("PMIX_RANK") && !getenv("MPI_LOCALNRANKS"))
		return "openmpi mpich";
	return getenv("PMI_FD") && !getenv("MPI_LOCALNRANKS") ? "mpich openmpi" : "mpich";
}

static bool load_from(const char *folder, const char *interface)
{
	g_auto(GStrv) sonames = g_strsplit(mpi_layer_sonames(interface), " ", -1);
	for (char **soname = sonames; *soname; soname++) {
		g_autofree char *path = g_build_filename(folder, *soname, NULL);
		if (dlopen(path, RTLD_LAZY | RTLD_GLOBAL))
			return true;
	}
	return false;
}

static bool load_beside(const char *program, const char *interface)
{
	g_autofree char *real = program ? realpath(program, NULL) : NULL;
	g_autofree char *folder = real ? g_canonicalize_filename("../../lib", real) : NULL;
	return folder && load_from(folder, interface);
}

/* The launcher's own library is best, then that of the mpicc on the PATH, then the system's choice. */
static bool load_mpi(const struct mpi_layer *layer, const char *mpicc)
{
	g_autofree char *launcher = g_strdup_printf("/proc/%d/exe", getppid());
	return load_beside(launcher, layer->interface) ||
	       (layer->is_exact && dlopen(layer->library, RTLD_LAZY | RTLD_GLOBAL)) ||
	       load_beside(mpicc, layer->interface) || load_from("", layer->interface) ||
	       dlopen(layer->library, RTLD_LAZY | RTLD_GLOBAL);
}

static bool load_some_mpi(struct mpi_layer *layer)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL), *mpicc = g_find_program_in_path("mpicc");
	g_autofree char *lib = g_canonicalize_filename("../../lib", self);
	/* An interface that is named by its soname is a site's own, and so fits the site's launcher. */
	if (mpicc && mpi_layer_find(lib, (struct mpi_wish){.file = mpicc}, layer) && strstr(layer->interface, ".so"))
		return load_mpi(layer, mpicc);
	g_auto(GStrv) interfaces = g_strsplit(interfaces_of_launcher(), " ", -1);
	for (char **interface = interfaces; *interface; interface++) {
		bool found = (mpi_layer_find(lib, (struct mpi_wish){mpicc, *interface}, layer) &&
		              g_str_equal(layer->interface, *interface)) ||
		             mpi_layer_find(lib, (struct mpi_wish){.interface = *interface}, layer);
		if (found && load_mpi(layer, mpicc))
			return true;
	}
	return false;
}

static int merge_alone(const struct merge_call *call, const char *reason)
{
	tool_say("the first rank merges alone, since %s.", reason);
	return merge_spool(call->command, call->argv, NULL);
}

/* A script that the launcher started may run this command on only some ranks, and then MPI_Init never returns. */
static void *watch_start(void *context)
{
	struct merge_call *call = context;
	g_usleep((START_SECONDS + call->job.ranks / RANKS_A_SECOND) * (gulong)G_USEC_PER_SEC);
	if (atomic_exchange(&call->is_decided, true))
		return NULL;
	int status = EXIT_FAILURE;
	if (call->job.rank == 0)
		status = merge_alone(call, "the other ranks have not started");
	else
		tool_say("rank %u gives up waiting for the other ranks; run traceprv merge on all ranks, or on the "
		         "first.",
		         call->job.rank);
	fflush(NULL);
	_exit(status);
}

/* An MPI that does not fit the launcher makes each rank a job of its own. */
static int merge_on_ranks(struct transport *transport, void *context)
{
	struct merge_call *call = context;
	if (atomic_exchange(&call->is_decided, true))
		for (;;)
			pause();
	if (transport && (uint32_t)transport->size == call->job.ranks)
		return merge_spool(call->command, call->argv, transport);
	return call->job.rank
	               ? EXIT_SUCCESS
	               : merge_alone(call, "no MPI with a layer of Tracecc's was found that this launcher can start");
}

int merge_main(const struct subcommand *command, char **argv)
{
	static struct merge_call call;
	call = (struct merge_call){command, argv, job_environment_read(), false};
	if (call.job.ranks <= 1)
		return merge_spool(command, argv, NULL);
	struct mpi_layer layer;
	g_autofree char *path =
		load_some_mpi(&layer) ? g_build_filename(layer.folder, "libtracecc-layer-merge.so", NULL) : NULL;
	void *library = path ? dlopen(path, RTLD_NOW) : NULL;
	merge_job *job = library ? (merge_job *)dlsym(library, "tracecc_merge_job") : NULL;
	if (!job)
		return merge_on_ranks(NULL, &call);
	g_thread_unref(g_thread_new("watch", watch_start, &call));
	return job(merge_on_ranks, &call);
}
