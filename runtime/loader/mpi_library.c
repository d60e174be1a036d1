#include "runtime/loader/mpi_library.h"

enum mpi_language mpi_library_language(const struct reference *reference)
{
	if (!reference->imports_function)
		return MPI_IN_NONE;
	const char *name = reference->name + mpi_library_is_profiling(reference->name);
	if (name_starts_with(name, "MPI_") || name_starts_with(name, "MPIX_"))
		return MPI_IN_C;
	bool fortran =
		name_starts_with(name, "mpi_") || name_starts_with(name, "mpix_") || name_starts_with(name, "mpir_");
	if (!fortran || name[strlen(name) - 1] != '_')
		return MPI_IN_NONE;
	return strstr(name, "_f08") ? MPI_IN_F08 : MPI_IN_FORTRAN;
}

/* Some PMPI libraries define PMPI_Init too, but none has a use for PMPI_Get_version. */
bool mpi_library_is_core(const struct object *object)
{
	return object_find(object, "PMPI_Get_version");
}

bool mpi_library_is_part(const struct object *object)
{
	const char *file = basename(object->loaded.dlpi_name);
	return mpi_library_is_core(object) || object_find(object, "pmpi_get_version_") ||
	       name_starts_with(file, "libmpi_") || name_starts_with(file, "mca_") ||
	       name_starts_with(file, "libmca_") || name_starts_with(file, "liboshmem");
}

bool mpi_library_is_stub(const struct object *object)
{
	if (!(object_find(object, "MPI_Init") || object_find(object, "mpi_init_")) ||
	    object_find(object, "PMPI_Init") || object_find(object, "pmpi_init_"))
		return false;
	FOR_EACH_REFERENCE (reference, object)
		if (mpi_library_language(&reference) != MPI_IN_NONE || name_starts_with(reference.name, "dlsym") ||
		    name_starts_with(reference.name, "dlvsym"))
			return false;
	return true;
}
