#include "runtime/addresses/image_symbol.h"

#include <fcntl.h>
#include <link.h>
#include <sys/param.h>
#include <unistd.h>

enum { SYMBOLS_A_READ = 1024 };

static bool read_at(int fd, void *to, size_t bytes, uint64_t offset)
{
	return pread(fd, to, bytes, (off_t)offset) == (ssize_t)bytes;
}

/* Prefers the full table to the loader's. Both sections stay zeros if there is neither. */
static void find_table(int fd, ElfW(Shdr) * table, ElfW(Shdr) * names)
{
	ElfW(Ehdr) file;
	ElfW(Shdr) section;
	if (!read_at(fd, &file, sizeof file, 0))
		return;
	for (size_t i = 0; i < file.e_shnum && table->sh_type != SHT_SYMTAB; i++)
		if (read_at(fd, &section, sizeof section, file.e_shoff + i * sizeof section) &&
		    (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) &&
		    read_at(fd, names, sizeof *names, file.e_shoff + section.sh_link * sizeof section))
			*table = section;
}

/* Narrows the gap around the address. True if the symbol holds the address, and has taken the gap's place. */
static bool narrow(struct image_symbol *gap, uintptr_t address, uintptr_t start, uintptr_t end)
{
	if (end <= address) {
		gap->start = MAX(gap->start, end);
	} else if (start > address) {
		gap->end = MIN(gap->end, start);
	} else {
		*gap = (struct image_symbol){start, end, "?"};
		return true;
	}
	return false;
}

static void scan(int fd, uintptr_t bias, uintptr_t address, unsigned type, struct image_symbol *found)
{
	ElfW(Shdr) table = {0}, names = {0};
	ElfW(Sym) symbols[SYMBOLS_A_READ];
	find_table(fd, &table, &names);
	for (uint64_t done = 0; done < table.sh_size; done += sizeof symbols) {
		size_t bytes = MIN(sizeof symbols, table.sh_size - done);
		if (!read_at(fd, symbols, bytes, table.sh_offset + done))
			return;
		for (const ElfW(Sym) *each = symbols; each < symbols + bytes / sizeof *symbols; each++) {
			if (ELF64_ST_TYPE(each->st_info) == type && each->st_size && each->st_shndx != SHN_UNDEF &&
			    narrow(found, address, bias + each->st_value, bias + each->st_value + each->st_size)) {
				read_at(fd, found->name, sizeof found->name - 1, names.sh_offset + each->st_name);
				return;
			}
		}
	}
}

struct image_symbol image_symbol_at(const struct image *image, uintptr_t address, unsigned type)
{
	struct image_symbol found = {(uintptr_t)image->header, UINTPTR_MAX, ""};
	int fd = open(*image->name ? image->name : "/proc/self/exe", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd >= 0) {
		scan(fd, image->bias, address, type, &found);
		close(fd);
	}
	if (found.end == UINTPTR_MAX)
		found.end = image->end;
	return found;
}
