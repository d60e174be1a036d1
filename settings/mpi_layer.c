#include "settings/mpi_layer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/system/file.h"

enum layer_fit { FIT_NONE, FIT_INTERFACE, FIT_INSTALLED, FIT_EXACT };

struct layer_search {
	struct mpi_wish wish;
	const char *parent;
	struct mpi_layer *best;
	enum layer_fit fit;
};

/* tracecc-mpi has the same rule. */
const char *mpi_layer_interface(const char *soname, bool (*defines)(const void *library, const char *name),
                                const void *library)
{
	const char *version = strstr(soname, ".so.");
	if (version && strcmp(version, ".so.40") == 0 && defines(library, "ompi_mpi_comm_world"))
		return "openmpi";
	return version && strcmp(version, ".so.12") == 0 && defines(library, "MPIR_Dup_fn") ? "mpich" : soname;
}

const char *mpi_layer_sonames(const char *interface)
{
	if (strcmp(interface, "openmpi") == 0)
		return "libmpi.so.40";
	return strcmp(interface, "mpich") == 0 ? "libmpi.so.12 libmpich.so.12 libmpi_cray.so.12" : interface;
}

/* A layer that another build of Tracecc made would misread the core's data, so its tag must be ours. */
static bool read_description(struct mpi_layer *layer)
{
	char text[4 * MPI_LAYER_TEXT];
	snprintf(text, sizeof text, "%s/description", layer->folder);
	FILE *file = fopen(text, "re");
	if (!file)
		return false;
	text[fread(text, 1, sizeof text - 1, file)] = '\0';
	fclose(file);
	return sscanf(text, "[mpi] tag=" TRACECC_TAG " interface=%1023[^\n] library=%1023[^\n] compiler=%1023[^\n]",
	              layer->interface, layer->library, layer->compiler) == 3;
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static enum layer_fit fit_of(const struct mpi_layer *layer, const char *name, struct mpi_wish wish)
{
	if (wish.file && (strcmp(wish.file, name) == 0 || is_same_file(wish.file, layer->library) ||
	                  is_same_file(wish.file, layer->compiler)))
		return FIT_EXACT;
	if (wish.interface ? strcmp(wish.interface, layer->interface) != 0 : wish.file != NULL)
		return FIT_NONE;
	return is_same_file(layer->library, layer->library) ? FIT_INSTALLED : wish.interface ? FIT_INTERFACE : FIT_NONE;
}

/* Of equal layers the last name wins, so that every rank chooses the same. */
static bool consider(const char *name, void *context)
{
	struct layer_search *search = context;
	struct mpi_layer layer;
	if (*name == '.' || snprintf(layer.folder, MPI_LAYER_TEXT, "%s/%s", search->parent, name) >= MPI_LAYER_TEXT ||
	    !read_description(&layer))
		return true;
	enum layer_fit fit = fit_of(&layer, name, search->wish);
	if (fit > search->fit ||
	    (fit && fit == search->fit && strcmp(name, strrchr(search->best->folder, '/') + 1) > 0)) {
		layer.is_exact = fit == FIT_EXACT;
		*search->best = layer;
		search->fit = fit;
	}
	return true;
}

bool mpi_layer_find(const char *lib, struct mpi_wish wish, struct mpi_layer *layer)
{
	char parent[MPI_LAYER_TEXT];
	struct layer_search search = {wish, parent, layer, FIT_NONE};
	const char *data = getenv("XDG_DATA_HOME"), *home = data && *data == '/' ? data : getenv("HOME");
	if (home && *home == '/' && !getauxval(AT_SECURE)) {
		snprintf(parent, sizeof parent, "%s%s/tracecc/" TRACECC_TAG, home, home == data ? "" : "/.local/share");
		file_list(parent, consider, &search);
	}
	snprintf(parent, sizeof parent, "%s/tracecc/mpi", lib);
	file_list(parent, consider, &search);
	return search.fit;
}
