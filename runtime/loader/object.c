#include "runtime/loader/object.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "runtime/core/unwind/image.h"

/* On any other processor, objects appear to have no references. */
#if defined(__x86_64__)
enum { CALL = R_X86_64_JUMP_SLOT, ADDRESS = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64, OFFSET = R_X86_64_TPOFF64 };
#elif defined(__aarch64__)
enum { CALL = R_AARCH64_JUMP_SLOT, ADDRESS = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
enum { OFFSET = R_AARCH64_TLS_TPREL };
#else
enum { CALL = -1, ADDRESS = -1, POINTER = -1, OFFSET = -1 };
#endif

typedef ElfW(Phdr) segment_header;

static const segment_header *find_segment(const struct dl_phdr_info *loaded, uint32_t type, const void *address)
{
	uintptr_t offset = (uintptr_t)address - loaded->dlpi_addr;
	for (const segment_header *segment = loaded->dlpi_phdr; segment < loaded->dlpi_phdr + loaded->dlpi_phnum;
	     segment++)
		if (segment->p_type == type && (!address || offset - segment->p_vaddr < segment->p_memsz))
			return segment;
	return NULL;
}

static uintptr_t dynamic_entry(const struct dl_phdr_info *loaded, ElfW(Sxword) tag, unsigned skipped)
{
	const segment_header *segment = find_segment(loaded, PT_DYNAMIC, NULL);
	const ElfW(Dyn) *entry = segment ? (const void *)(loaded->dlpi_addr + segment->p_vaddr) : NULL;
	for (; entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag && !skipped--)
			return entry->d_un.d_val;
	return 0;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *loaded, ElfW(Sxword) tag)
{
	return dynamic_entry(loaded, tag, 0);
}

/* The loader turns the offset into an address, unless the section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *loaded, ElfW(Sxword) tag)
{
	uintptr_t value = dynamic_value(loaded, tag);
	return (const void *)(value && value < loaded->dlpi_addr ? value + loaded->dlpi_addr : value);
}

static void describe(struct object *object, const struct dl_phdr_info *loaded)
{
	*object = (struct object){.loaded = *loaded,
	                          .strings = dynamic_table(loaded, DT_STRTAB),
	                          .symbols = dynamic_table(loaded, DT_SYMTAB),
	                          .gnu_hash = dynamic_table(loaded, DT_GNU_HASH),
	                          .hash = dynamic_table(loaded, DT_HASH),
	                          .versions = dynamic_table(loaded, DT_VERSYM)};
	object->soname = object->strings ? object->strings + dynamic_value(loaded, DT_SONAME) : "";
	const ElfW(Rela) *general = dynamic_table(loaded, DT_RELA);
	if (general) {
		size_t without_symbol = dynamic_value(loaded, DT_RELACOUNT);
		object->relocations[0].first = general + without_symbol;
		object->relocations[0].count = dynamic_value(loaded, DT_RELASZ) / sizeof *general - without_symbol;
	}
	if (dynamic_value(loaded, DT_PLTREL) == DT_RELA) {
		object->relocations[1].first = dynamic_table(loaded, DT_JMPREL);
		object->relocations[1].count = dynamic_value(loaded, DT_PLTRELSZ) / sizeof *general;
	}
}

struct object_search {
	const void *address; /* NULL: by number */
	unsigned skipped;
	struct object *found;
};

static int visit(struct dl_phdr_info *loaded, size_t size, void *context)
{
	(void)size;
	struct object_search *search = context;
	if (search->address ? !find_segment(loaded, PT_LOAD, search->address) : search->skipped-- > 0)
		return false;
	describe(search->found, loaded);
	return true;
}

bool object_at(unsigned index, struct object *object)
{
	return dl_iterate_phdr(visit, &(struct object_search){.skipped = index, .found = object});
}

bool object_of(const void *address, struct object *object)
{
	return dl_iterate_phdr(visit, &(struct object_search){.address = address, .found = object});
}

/* The loader relocates the table of calls last. Until then, an entry holds an offset within the library. */
static bool has_relocated_calls(const struct object *object)
{
	size_t count = object->relocations[1].count;
	uintptr_t bias = object->loaded.dlpi_addr;
	uintptr_t last = count ? *(const uintptr_t *)(bias + object->relocations[1].first[count - 1].r_offset) : 0;
	return !bias || !last || !find_segment(&object->loaded, PT_LOAD, (const void *)(bias + last));
}

static bool find_image(const struct object *object, struct image *image)
{
	const segment_header *first = find_segment(&object->loaded, PT_LOAD, NULL);
	return first && image_find((const void *)(object->loaded.dlpi_addr + first->p_vaddr), image);
}

/* _dl_find_object learns of a library only once the library is relocated. */
bool object_is_ready(const struct object *object)
{
	return IMAGE_FIND_IS_LOCK_FREE ? find_image(object, &(struct image){0}) : has_relocated_calls(object);
}

bool object_came_with_program(const struct object *object)
{
	struct image image;
	return find_image(object, &image) && image_is_permanent(&image);
}

bool object_is_tracecc(const struct object *object)
{
	return strncmp(object->soname, "libtracecc", strlen("libtracecc")) == 0;
}

bool object_dependency(const struct object *object, unsigned index, struct object *library)
{
	uintptr_t name = dynamic_entry(&object->loaded, DT_NEEDED, index);
	if (!name)
		return false;
	const char *file = basename(object->strings + name);
	FOR_EACH_OBJECT (*library)
		if (strcmp(library->soname, file) == 0 || strcmp(basename(library->loaded.dlpi_name), file) == 0)
			return true;
	*library = (struct object){.soname = ""};
	return true;
}

enum { VERSION_NUMBER = 0x7fff, FIRST_VERSION = 2 };

/* `version` is a version's number, or 0 for any. */
static bool defines(const struct object *object, uint32_t index, const char *name, unsigned version)
{
	const ElfW(Sym) *symbol = &object->symbols[index];
	return symbol->st_shndx != SHN_UNDEF && strcmp(object->strings + symbol->st_name, name) == 0 &&
	       (!version || (object->versions[index] & VERSION_NUMBER) == version);
}

/* The table is four words, a Bloom filter, the buckets, and a hash for each symbol, odd at the end of a bucket. */
static uint32_t look_up(const struct object *object, const char *name, unsigned version)
{
	const uint32_t *table = object->gnu_hash;
	uint32_t hash = 5381, bucket_count = table[0], first_symbol = table[1], filter_words = table[2];
	for (const char *c = name; *c; c++)
		hash = hash * 33 + (unsigned char)*c;
	const uint32_t *buckets = (const void *)((const uintptr_t *)(table + 4) + filter_words);
	for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
		uint32_t other = buckets[bucket_count + index - first_symbol];
		if ((other | 1) == (hash | 1) && defines(object, index, name, version))
			return index;
		if (other & 1)
			break;
	}
	return 0;
}

static void *find(const struct object *object, const char *name, unsigned version)
{
	uint32_t index = 0;
	if (object->gnu_hash)
		index = look_up(object, name, version);
	else if (object->hash)
		for (index = object->hash[1] - 1; index && !defines(object, index, name, version);)
			index--;
	if (!index)
		return NULL;
	const ElfW(Sym) *symbol = &object->symbols[index];
	bool thread_local = ELF64_ST_TYPE(symbol->st_info) == STT_TLS;
	return (void *)((thread_local ? (uintptr_t)object->loaded.dlpi_tls_data : object->loaded.dlpi_addr) +
	                symbol->st_value);
}

void *object_find(const struct object *object, const char *name)
{
	return find(object, name, 0);
}

/* The entries of the tables of versions are linked by offsets. */
#define AFTER(entry, offset) ((offset) ? (const void *)((const char *)(entry) + (offset)) : NULL)

void *object_find_version(const struct object *object, const char *name, const char *version)
{
	const ElfW(Verdef) *defined = dynamic_table(&object->loaded, DT_VERDEF);
	if (!defined || !object->versions)
		return find(object, name, 0);
	if (!version) {
		void *oldest = find(object, name, FIRST_VERSION);
		return oldest ? oldest : find(object, name, 0);
	}
	for (; defined; defined = AFTER(defined, defined->vd_next)) {
		const ElfW(Verdaux) *text = AFTER(defined, defined->vd_aux);
		if (text && strcmp(object->strings + text->vda_name, version) == 0)
			return find(object, name, defined->vd_ndx);
	}
	return NULL;
}

const char *object_version_of(const struct object *object, const struct reference *reference)
{
	const ElfW(Verneed) *file = object->versions ? dynamic_table(&object->loaded, DT_VERNEED) : NULL;
	for (; file; file = AFTER(file, file->vn_next))
		for (const ElfW(Vernaux) *needed = AFTER(file, file->vn_aux); needed;
		     needed = AFTER(needed, needed->vna_next))
			if ((needed->vna_other & VERSION_NUMBER) ==
			    (object->versions[reference->symbol] & VERSION_NUMBER))
				return object->strings + needed->vna_name;
	return NULL;
}

struct symbol_search {
	const char *name;
	struct object *object;
	void *found;
};

static int look_in(struct dl_phdr_info *loaded, size_t size, void *context)
{
	(void)size;
	struct symbol_search *search = context;
	describe(search->object, loaded);
	search->found = object_is_tracecc(search->object) ? NULL : object_find(search->object, search->name);
	return search->found != NULL;
}

void *object_find_first(const char *name, struct object *object)
{
	struct symbol_search search = {name, object, NULL};
	dl_iterate_phdr(look_in, &search);
	return search.found;
}

/* Calling dlopen by name would make every static link warn. */
void object_keep(const struct object *object)
{
	void *(*load)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
	if (load && *object->loaded.dlpi_name)
		load(object->loaded.dlpi_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	dlerror();
}

bool object_next_reference(const struct object *object, struct reference *reference)
{
	size_t general = object->relocations[0].count;
	for (size_t i = reference->next; i < general + object->relocations[1].count; i++) {
		const ElfW(Rela) *entry =
			i < general ? &object->relocations[0].first[i] : &object->relocations[1].first[i - general];
		int type = (int)ELF64_R_TYPE(entry->r_info);
		if (type != CALL && type != ADDRESS && type != POINTER && type != OFFSET)
			continue;
		const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(entry->r_info)];
		*reference = (struct reference){
			.name = object->strings + symbol->st_name,
			.kind = type == OFFSET    ? REFERENCE_THREAD_LOCAL
		                : type == POINTER ? REFERENCE_VARIABLE
		                                  : REFERENCE_TABLE,
			.imports_function =
				symbol->st_shndx == SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT,
			.word = (uintptr_t *)(object->loaded.dlpi_addr + entry->r_offset),
			.addend = (uintptr_t)entry->r_addend,
			.symbol = (uint32_t)ELF64_R_SYM(entry->r_info),
			.next = i + 1,
		};
		return true;
	}
	return false;
}

bool object_redirect(const struct object *object, const struct reference *reference, const void *target)
{
	uintptr_t value = (uintptr_t)target + reference->addend;
	if (reference->kind == REFERENCE_THREAD_LOCAL)
		value -= (uintptr_t)__builtin_thread_pointer();
	const segment_header *segment = find_segment(&object->loaded, PT_LOAD, reference->word);
	if (!segment || !(segment->p_flags & PF_W) || (uintptr_t)reference->word % sizeof value)
		return false;
	if (*reference->word == value)
		return true;

	/* The loader protects the pages that lie wholly before the end of this segment. */
	const segment_header *protected = find_segment(&object->loaded, PT_GNU_RELRO, reference->word);
	uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)reference->word & -size;
	bool read_only = protected && page + size <= object->loaded.dlpi_addr + protected->p_vaddr + protected->p_memsz;
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	bool writable = !read_only || mprotect((void *)page, size, PROT_READ | PROT_WRITE) == 0;
	if (writable)
		__atomic_store_n(reference->word, value, __ATOMIC_RELEASE);
	if (writable && read_only)
		mprotect((void *)page, size, PROT_READ);
	pthread_mutex_unlock(&lock);
	return writable;
}
