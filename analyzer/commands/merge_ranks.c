/* merge_ranks.c: traceprv merge under mpirun. traceprv loads MPI only here, so that it runs on any login node. */
#include <dlfcn.h>
#include <unistd.h>

#include "analyzer/commands/command.h"
#include "base/system/job_environment.h"
#include "base/transport.h"
#include "settings/mpi_layer.h"

typedef int merge_job(int (*work)(struct transport *transport, void *context), void *context);

struct merge_call {
	const struct subcommand *command;
	char **argv;
	struct job_environment job;
};

/* The launcher tells the family. Slurm starts either, so there the mpicc on the PATH decides. */
static bool find_layer(struct mpi_layer *layer)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL), *mpicc = g_find_program_in_path("mpicc");
	g_autofree char *lib = g_canonicalize_filename("../../lib", self);
	const char *family = getenv("OMPI_COMM_WORLD_RANK") ? "openmpi" : getenv("MPI_LOCALNRANKS") ? "mpich" : NULL;
	if (mpicc && mpi_layer_find(lib, (struct mpi_wish){.file = mpicc}, layer) &&
	    (!family || g_str_equal(layer->interface, family)))
		return true;
	return mpi_layer_find(lib, (struct mpi_wish){.interface = family}, layer);
}

/* The launcher's own library is best, then one in LD_LIBRARY_PATH, then the one that the layer was built for. */
static bool load_mpi(const struct mpi_layer *layer)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", getppid()), *launcher = g_file_read_link(link, NULL);
	g_autofree char *bin = g_path_get_dirname(launcher ?: "/"),
			*search = g_strconcat(bin, "/../lib:", getenv("LD_LIBRARY_PATH"), NULL);
	const char *soname = g_str_equal(layer->interface, "openmpi") ? "libmpi.so.40"
	                     : g_str_equal(layer->interface, "mpich") ? "libmpi.so.12"
	                                                              : layer->interface;
	g_auto(GStrv) folders = g_strsplit(search, ":", -1);
	for (char **folder = folders; *folder; folder++) {
		g_autofree char *path = g_build_filename(*folder, soname, NULL);
		if (*path == '/' && dlopen(path, RTLD_LAZY | RTLD_GLOBAL))
			return true;
	}
	return dlopen(layer->library, RTLD_LAZY | RTLD_GLOBAL) || dlopen(soname, RTLD_LAZY | RTLD_GLOBAL);
}

/* An MPI that does not fit the launcher makes each rank a job of its own. */
static int merge_on_ranks(struct transport *transport, void *context)
{
	const struct merge_call *call = context;
	if (transport && (uint32_t)transport->size == call->job.ranks)
		return merge_spool(call->command, call->argv, transport);
	if (call->job.rank)
		return EXIT_SUCCESS;
	tool_say("the first rank merges alone, since Tracecc has no layer for this launcher's MPI; " MPI_LAYER_ADVICE
	         ".");
	return merge_spool(call->command, call->argv, NULL);
}

int merge_main(const struct subcommand *command, char **argv)
{
	struct merge_call call = {command, argv, job_environment_read()};
	if (call.job.ranks <= 1)
		return merge_spool(command, argv, NULL);
	struct mpi_layer layer;
	g_autofree char *path = find_layer(&layer) && load_mpi(&layer)
	                                ? g_build_filename(layer.folder, "libtracecc-layer-merge.so", NULL)
	                                : NULL;
	void *library = path ? dlopen(path, RTLD_NOW) : NULL;
	merge_job *job = library ? (merge_job *)dlsym(library, "tracecc_merge_job") : NULL;
	return job ? job(merge_on_ranks, &call) : merge_on_ranks(NULL, &call);
}
