#include "runtime/core/unwind/image.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/hash.h"
#include "runtime/core/unwind/frame.h"

typedef ElfW(Phdr) segment_header;

static void find_build_id(struct image *image, const segment_header *segment)
{
	const unsigned char *next = (const void *)(image->bias + segment->p_vaddr), *end = next + segment->p_memsz;
	uintptr_t padding = segment->p_align == 8 ? 7 : 3;
	while (next + sizeof(ElfW(Nhdr)) < end) {
		const ElfW(Nhdr) *note = (const void *)next;
		const unsigned char *body = next + ((sizeof *note + note->n_namesz + padding) & ~padding);
		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
		    memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
			image->build_id = body;
			image->build_id_bytes = note->n_descsz;
		}
		next = body + ((note->n_descsz + padding) & ~padding);
	}
}

static void describe(struct image *image, const struct dl_phdr_info *object)
{
	uintptr_t bias = object->dlpi_addr;
	*image = (struct image){.bias = bias, .name = object->dlpi_name};
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const segment_header *segment = &object->dlpi_phdr[i];
		if (segment->p_type == PT_LOAD)
			image->end = bias + segment->p_vaddr + segment->p_memsz;
		if (segment->p_type == PT_LOAD && !image->header)
			image->header = (const void *)(bias + segment->p_vaddr);
		else if (segment->p_type == PT_GNU_EH_FRAME)
			image->unwind_table = (const void *)(bias + segment->p_vaddr);
		else if (segment->p_type == PT_NOTE && !image->build_id)
			find_build_id(image, segment);
	}
}

/* `header` is the first byte of a library. */
static struct dl_phdr_info object_of_map(const struct link_map *map, const ElfW(Ehdr) * header)
{
	struct dl_phdr_info object = {.dlpi_addr = map->l_addr, .dlpi_name = map->l_name};
	if (!*map->l_name) {
		object.dlpi_phdr = (const void *)getauxval(AT_PHDR);
		object.dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
	} else if (header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
		object.dlpi_phdr = (const void *)((const char *)header + header->e_phoff);
		object.dlpi_phnum = header->e_phnum;
	}
	return object;
}

static bool find_without_lock(const void *address, struct image *image)
{
	struct dl_find_object found;
	if (_dl_find_object((void *)address, &found) != 0)
		return false;
	struct dl_phdr_info object = object_of_map(found.dlfo_link_map, found.dlfo_map_start);
	describe(image, &object);
	if (!image->header)
		image->header = found.dlfo_map_start;
	return true;
}

/* Looks for `image->header` in the object. */
static int visit(struct dl_phdr_info *object, size_t size, void *context)
{
	(void)size;
	struct image *image = context;
	uintptr_t offset = (uintptr_t)image->header - object->dlpi_addr;
	for (const segment_header *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
	     segment++) {
		if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
			describe(image, object);
			return 1;
		}
	}
	return 0;
}

/* The loader's own entry comes before all that dlopen loads, so the list up to that entry never changes. */
static const struct link_map *next_permanent(const struct link_map *map)
{
	uintptr_t loader = getauxval(AT_BASE);
	return loader && map->l_addr != loader ? map->l_next : NULL;
}

/* Of the libraries, only the last that starts before the address can hold it. Nearly all are linked to start at 0. */
static bool find_permanent(const void *address, struct image *image)
{
	const struct link_map *program = _r_debug.r_map, *nearest = NULL;
	if (!program)
		return false;
	for (const struct link_map *map = program; (map = next_permanent(map));)
		if (map->l_addr <= (uintptr_t)address && (!nearest || map->l_addr > nearest->l_addr))
			nearest = map;
	struct dl_phdr_info object = object_of_map(program, NULL);
	if (visit(&object, 0, image))
		return true;
	if (!nearest || !frame_is_readable(nearest->l_addr, &(uintptr_t){UINTPTR_MAX}))
		return false;
	object = object_of_map(nearest, (const void *)nearest->l_addr);
	return visit(&object, 0, image);
}

THREAD_LOCAL bool image_avoids_lock;

bool image_find(const void *address, struct image *image)
{
	if (IMAGE_FIND_IS_LOCK_FREE)
		return find_without_lock(address, image);
	image->header = address;
	return image_avoids_lock ? find_permanent(address, image) : dl_iterate_phdr(visit, image);
}

const void *image_unwind_table(const void *address)
{
	struct image image;
	return image_find(address, &image) ? image.unwind_table : NULL;
}

bool image_is_permanent(const struct image *image)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = next_permanent(map))
		if (map->l_name == image->name)
			return true;
	return !*image->name;
}

uint64_t image_stamp(const struct image *image)
{
	return (image->build_id ? hash_bytes(image->bias, image->build_id, image->build_id_bytes)
	                        : hash_text(image->bias, image->name)) |
	       1;
}

/* Lines of /proc/self/maps start with an address in hexadecimal, and their first slash starts the path. */
static bool read_mapped_path(int fd, uintptr_t wanted, char path[PATH_MAX])
{
	char buffer[1024];
	uintptr_t start = 0;
	size_t length = 0;
	bool in_start = true;
	for (ssize_t count; (count = read(fd, buffer, sizeof buffer)) > 0;) {
		for (const char *c = buffer; c < buffer + count; c++) {
			if (*c == '\n' && start == wanted) {
				path[length] = '\0';
				return length;
			}
			if (*c == '\n') {
				start = length = 0;
				in_start = true;
			} else if ((in_start = in_start && *c != '-')) {
				start = 16 * start + (uintptr_t)(*c <= '9' ? *c - '0' : *c - 'a' + 10);
			} else if ((length || *c == '/') && length < PATH_MAX - 1) {
				path[length++] = *c;
			}
		}
	}
	return false;
}

/* The loader's name may be relative to a folder that the program has left. */
void image_identify(const struct image *image, char path[PATH_MAX], struct binary_identity *identity)
{
	int error = errno, fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	if (fd < 0 || !read_mapped_path(fd, (uintptr_t)image->header & -(uintptr_t)getpagesize(), path))
		*stpncpy(path, image->name, PATH_MAX - 1) = '\0';
	if (fd >= 0)
		close(fd);
	*identity = binary_identity(path, image->build_id, image->build_id_bytes);
	errno = error;
}
