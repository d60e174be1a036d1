#include "runtime/loader/mpi_module.h"

#include <stdio.h>
#include <unistd.h>

#include "base/system/library.h"
#include "settings/mpi_layer.h"

static const struct {
	const char *file, *symbol, *binding;
} modules[] = {
	[MPI_IN_C] = {"libtracecc-layer-mpi.so", RELEASE_NAME("mpi_c_routes"), "C"},
	[MPI_IN_FORTRAN] = {"libtracecc-layer-mpi-fortran.so", RELEASE_NAME("mpi_fortran_routes"), "Fortran"},
	[MPI_IN_F08] = {"libtracecc-layer-mpi-f08.so", RELEASE_NAME("mpi_f08_routes"), "mpi_f08"},
};

bool mpi_module_find(enum mpi_language language, struct object *module)
{
	FOR_EACH_OBJECT (*module)
		if (object_find(module, modules[language].symbol))
			return true;
	return false;
}

static bool defines(const void *library, const char *name)
{
	return object_find(library, name);
}

static bool find_layer(const struct object *mpi, struct mpi_layer *layer)
{
	char lib[PATH_MAX];
	if (!library_find("libtracecc-loader.so", lib))
		return false;
	*strrchr(lib, '/') = '\0';
	struct mpi_wish wish = {mpi->loaded.dlpi_name, mpi_layer_interface(mpi->soname, defines, mpi)};
	return mpi_layer_find(lib, wish, layer);
}

const char *mpi_module_load(const struct object *mpi, enum mpi_language language, struct object *module)
{
	/* A failure is remembered, since each library that calls MPI asks again. */
	static char obstacles[MPI_IN_NONE][512];
	char *obstacle = obstacles[language], path[PATH_MAX];
	struct mpi_layer layer;
	const char *reason = "";
	if (mpi_module_find(language, module))
		return NULL;
	if (*obstacle)
		return obstacle;
	if (!find_layer(mpi, &layer) ||
	    snprintf(path, sizeof path, "%s/%s", layer.folder, modules[language].file) < 0 || access(path, F_OK) != 0)
		snprintf(obstacle, sizeof *obstacles,
		         "Tracecc has no layer for the %s interface of %.300s; " MPI_LAYER_ADVICE,
		         modules[language].binding, mpi->loaded.dlpi_name);
	else if (!library_open_path(path, &reason) || !mpi_module_find(language, module))
		snprintf(obstacle, sizeof *obstacles, "%s", reason ?: "the layer is damaged");
	return *obstacle ? obstacle : NULL;
}

void *mpi_module_wrapper(const struct object *module, const char *name)
{
	static const char *const prefixes[] = {"PMPI", "pmpi", "pmpir"};
	void *wrapper = object_find(module, name);
	if (!wrapper || !*module->loaded.dlpi_name)
		return wrapper;
	/* A name with a second underscore shares the wrapper of the one without. */
	int length = (int)strlen(name + 3) - (strstr(name, "__") != NULL);
	for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
		char profiling[128];
		snprintf(profiling, sizeof profiling, "%s%.*s", prefixes[i], length, name + 3);
		if (object_find_first(profiling, &(struct object){0}))
			return wrapper;
	}
	return NULL;
}

/* Fortran's special addresses lie in common blocks, of which the module has a copy of its own. */
static bool is_unresolved(const struct reference *reference)
{
	struct object holder;
	return *reference->word == reference->addend ||
	       (reference->kind == REFERENCE_TABLE && object_of((void *)*reference->word, &holder) &&
	        object_is_tracecc(&holder) && !reference->imports_function);
}

void mpi_module_resolve(const void *address)
{
	struct object module, library;
	const void *kept = NULL;
	if (!object_of(address, &module) || !*module.loaded.dlpi_name)
		return;
	FOR_EACH_REFERENCE (reference, &module) {
		bool is_of_mpi = strcasestr(reference.name, "mpi") && !name_starts_with(reference.name, "tracecc_");
		const void *target =
			is_of_mpi && is_unresolved(&reference) ? object_find_first(reference.name, &library) : NULL;
		if (target && object_redirect(&module, &reference, target) && kept != library.loaded.dlpi_phdr) {
			kept = library.loaded.dlpi_phdr;
			object_keep(&library);
		}
	}
}
