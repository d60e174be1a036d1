/* image.h: the executable and the libraries that are in memory. Nothing here calls malloc or changes errno. */
#ifndef RUNTIME_CORE_UNWIND_IMAGE_H
#define RUNTIME_CORE_UNWIND_IMAGE_H

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>

#include "runtime/core/api.h"
#include "symbols/symbols.h"

#ifndef DLFO_EH_SEGMENT_TYPE
struct dl_find_object {
	unsigned long long dlfo_flags;
	void *dlfo_map_start, *dlfo_map_end;
	struct link_map *dlfo_link_map;
	void *dlfo_eh_frame;
	unsigned long long reserved[7];
};
#endif

/* image_find needs no lock if the process's glibc has this function, which came with 2.35. */
__attribute__((weak, visibility("default"))) int _dl_find_object(void *address, struct dl_find_object *found);
#define IMAGE_FIND_IS_LOCK_FREE (_dl_find_object != NULL)

struct image {
	uintptr_t bias;           /* an address in memory minus the same address in the file */
	const char *name;         /* as the loader has it; empty for the executable */
	const void *header;       /* its first byte */
	uintptr_t end;            /* just past its last byte */
	const void *unwind_table; /* its .eh_frame_hdr, or NULL */
	const unsigned char *build_id;
	size_t build_id_bytes;
};

/* Set in a signal handler that must not wait for the loader's lock, because the code that it interrupted may have it, or
 * one that its holder needs. Unless image_find is free of locks, it then finds only permanent images. */
extern THREAD_LOCAL bool image_avoids_lock CORE_API(image_avoids_lock);

/* Finds the image that holds the address. False if there is none. */
bool image_find(const void *address, struct image *image) CORE_API(image_find);

/* The .eh_frame_hdr of the binary that holds the address, or NULL. */
const void *image_unwind_table(const void *address) CORE_API(code_unwind_table);

/* True only for an image that dlclose cannot remove: the executable, and most libraries that were loaded with it. */
bool image_is_permanent(const struct image *image) CORE_API(image_is_permanent);

/* A hash that differs for another library at the same address. Never 0. */
uint64_t image_stamp(const struct image *image) CORE_API(image_stamp);

/* Finds the absolute path of the image's file, and the identity that tells that file from a later one of the same
 * name. */
void image_identify(const struct image *image, char path[PATH_MAX], struct binary_identity *identity);

#endif
