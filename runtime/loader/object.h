/* object.h: the dynamic symbols of the executable and of each loaded library. Unlike dlopen and dlsym, reading them
 * runs no constructor and leaves dlerror alone. */
#ifndef RUNTIME_LOADER_OBJECT_H
#define RUNTIME_LOADER_OBJECT_H

#include <link.h>
#include <stdbool.h>
#include <string.h>

#include "runtime/core/api.h"

#define LOADER_API(name) RELEASE_API(loader, name)

struct object {
	struct dl_phdr_info loaded; /* the name is empty for the executable */
	const char *soname;         /* or empty */
	const char *strings;
	const ElfW(Sym) * symbols;
	const uint32_t *gnu_hash, *hash;
	const ElfW(Versym) * versions; /* by symbol, or NULL */
	struct {
		const ElfW(Rela) * first;
		size_t count;
	} relocations[2];
};

/* The objects are numbered in the order of loading, from the executable's 0. False after the last. */
bool object_at(unsigned index, struct object *object) LOADER_API(object_at);
bool object_of(const void *address, struct object *object) LOADER_API(object_of);

#define FOR_EACH_OBJECT(object) for (unsigned object_index = 0; object_at(object_index, &(object)); object_index++)

/* False while another thread's dlopen is still filling in its references. */
bool object_is_ready(const struct object *object) LOADER_API(object_is_ready);

/* True only for the executable, and for most libraries that were loaded with it. */
bool object_came_with_program(const struct object *object) LOADER_API(object_came_with_program);

bool object_is_tracecc(const struct object *object) LOADER_API(object_is_tracecc);

/* Finds the library that is number `index` among those that the object names as needed; it has no symbols if it was
 * loaded under another name. False after the last. */
bool object_dependency(const struct object *object, unsigned index, struct object *library)
	LOADER_API(object_dependency);

/* The address of a function or variable that the object itself defines, or NULL. */
void *object_find(const struct object *object, const char *name) LOADER_API(object_find);

/* The same for the definition that the loader gives to a reference with this version, or with none for NULL. */
void *object_find_version(const struct object *object, const char *name, const char *version)
	LOADER_API(object_find_version);

/* The same for the first object that defines the name and is not one of Tracecc's libraries. */
void *object_find_first(const char *name, struct object *object) LOADER_API(object_find_first);

/* Keeps a library loaded after its dlclose. */
void object_keep(const struct object *object);

static inline bool name_starts_with(const char *name, const char *start)
{
	return *name == *start && strncmp(name, start, strlen(start)) == 0;
}

enum reference_kind {
	REFERENCE_TABLE,       /* an entry of the global offset table */
	REFERENCE_VARIABLE,    /* a pointer among the object's variables, which its code may change */
	REFERENCE_THREAD_LOCAL /* an offset from the thread pointer */
};

/* A word in which the loader puts the address of a symbol. */
struct reference {
	const char *name;
	enum reference_kind kind;
	bool imports_function; /* the object neither defines the symbol nor knows it to be data */
	uintptr_t *word, addend;
	uint32_t symbol; /* its index */
	size_t next;
};

/* The version that a reference asks for, or NULL. */
const char *object_version_of(const struct object *object, const struct reference *reference)
	LOADER_API(object_version_of);

/* Steps to the object's next reference, from one that is all zero. False after the last. */
bool object_next_reference(const struct object *object, struct reference *reference) LOADER_API(object_next_reference);

#define FOR_EACH_REFERENCE(reference, object) \
	for (struct reference reference = {0}; object_next_reference(object, &reference);)

/* Points a reference at `target`; for a thread-local variable, pass the calling thread's copy. False if the reference
 * cannot be written. */
bool object_redirect(const struct object *object, const struct reference *reference, const void *target)
	LOADER_API(object_redirect);

#endif
