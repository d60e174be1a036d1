#include "runtime/preload/origin.h"

#include <string.h>

#include "base/text.h"
#include "runtime/core/unwind/image.h"

_Atomic uintptr_t origin_pages[ORIGIN_PAGES];

/* Prefixes of file names. The MPI layer also hides the calls within MPI, but not every call of MPI passes through
 * it. */
static const char *const openmp_libraries[] = {"libgomp", "libomp.", "libomp-", "libomp5", "libiomp", "libnvomp", NULL};
static const char *const system_libraries[] = {
	"libtracecc",  "libpapi",     "libpfm",       "libgcc_s",  "libmpi.", "libmpi_",       "libmpich",
	"libmpifort",  "libopen-pal", "libopen-rte",  "libpmix",   "libmca_", "mca_",          "libucs",
	"libucp",      "libuct",      "libucm",       "libfabric", "libpsm",  "libinfinipath", "libjemalloc",
	"libtcmalloc", "libmimalloc", "libtbbmalloc", "libasan",   "libtsan", "liblsan",       NULL};

static enum call_origin look_up(const void *caller)
{
	struct image image;
	if (!image_find(caller, &image))
		return ORIGIN_PROGRAM;
	const char *name = basename(image.name);
	if (text_starts_with_any(name, openmp_libraries))
		return ORIGIN_OPENMP;
	return text_starts_with_any(name, system_libraries) ? ORIGIN_SYSTEM : ORIGIN_PROGRAM;
}

/* A library calls the C library by name, and the program's code through a pointer. When that code ends in a tail call,
 * as the body of a parallel region may, the return address is the library's but the call is the program's. */
static bool follows_call_by_name(const unsigned char *caller)
{
#if defined(__x86_64__)
	bool near_call = caller[-5] == 0xe8 && (caller[-1] == 0 || caller[-1] == 0xff);
	bool through_table = caller[-6] == 0xff && caller[-5] == 0x15;
	return near_call || through_table;
#elif defined(__aarch64__)
	return caller[-1] >> 2 == 0x25;
#else
	return caller;
#endif
}

static enum call_origin library_of(const void *caller)
{
	uintptr_t page = (uintptr_t)caller & -(uintptr_t)ORIGIN_PAGE;
	uintptr_t origin = atomic_load_explicit(origin_place(page), memory_order_relaxed) ^ page;
	if (origin >= ORIGIN_PAGE) {
		origin = look_up(caller);
		atomic_store_explicit(origin_place(page), page | origin, memory_order_relaxed);
	}
	return (enum call_origin)origin;
}

enum call_origin origin_find(const void *caller)
{
	enum call_origin origin = library_of(caller);
	return origin != ORIGIN_PROGRAM && follows_call_by_name(caller) ? origin : ORIGIN_PROGRAM;
}

bool origin_lies_in_openmp(const void *caller)
{
	return library_of(caller) == ORIGIN_OPENMP;
}
