#include "symbols/symbols.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/system/library.h"
#include "base/text.h"
#include "events/types.h"

static void load_reader(struct symbols *symbols)
{
	const char *reason;
	void *library = library_open("symbols", &reason);
	if (!library || !(symbols->reader = dlsym(library, "tracecc_symbol_reader")))
		snprintf(symbols->no_reader, sizeof symbols->no_reader, "%s", library ? dlerror() : reason);
}

static const struct symbol *find_in_copy(struct symbols *symbols, const char *path, const char *identity,
                                         uint64_t address)
{
	for (const char *const *folder = symbols->folders; folder && *folder; folder++) {
		const char *const names[] = {path + 1, basename(path)};
		for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
			char copy[PATH_MAX];
			snprintf(copy, sizeof copy, "%s/%s", *folder, names[i]);
			const struct symbol *symbol = symbols->reader->find(&symbols->binaries, copy, identity, address,
			                                                    &(const char *){NULL});
			if (symbol) {
				symbols->problem = NULL;
				return symbol;
			}
		}
	}
	return NULL;
}

const struct symbol *symbols_find(struct symbols *symbols, const char *path, const char *identity, uint64_t address)
{
	static const struct symbol unknown = {.file = ""};
	symbols->problem = NULL;
	/* Code that was made at run time, and the kernel's, is in no file. */
	if (*path != '/')
		return &unknown;
	if (!symbols->reader && !*symbols->no_reader)
		load_reader(symbols);
	if (!symbols->reader) {
		symbols->problem = symbols->no_reader;
		return &unknown;
	}
	const struct symbol *symbol =
		symbols->reader->find(&symbols->binaries, path, identity, address, &symbols->problem);
	return symbol || (symbol = find_in_copy(symbols, path, identity, address)) ? symbol : &unknown;
}

/* Most libraries are stripped. */
static const struct symbol *find_or_binary(struct symbols *symbols, const char *path, const char *identity,
                                           uint64_t address)
{
	const struct symbol *symbol = symbols_find(symbols, path, identity, address);
	if (symbol->name || !*path || symbols->problem)
		return symbol;
	snprintf(symbols->composed_name, sizeof symbols->composed_name, SYMBOL_UNRESOLVED " (%s)", basename(path));
	symbols->composed = (struct symbol){.name = symbols->composed_name, .file = ""};
	return &symbols->composed;
}

/* Such as std::vector's code, or the checked form of memset. */
static bool is_of_library(const struct symbol *symbol)
{
	static const char *const scopes[] = {"std::", "__gnu_cxx::", "Eigen::", "Kokkos::", NULL};
	return (symbol->name && text_starts_with_any(symbol->name, scopes)) || strstr(symbol->file, "/include/c++/") ||
	       strstr(symbol->file, "/bits/");
}

static const struct symbol *find_place(struct symbols *symbols, const char *path, const char *identity,
                                       uint64_t address)
{
	const struct symbol *symbol = symbols_find(symbols, path, identity, address);
	if (symbol->is_variable)
		return symbol;
	char *text = symbols->composed_name;
	for (*text = '\0'; symbol; symbol = symbol->caller) {
		if (symbol->caller && is_of_library(symbol))
			continue;
		char place[NAME_MAX + 32] = "";
		if (symbol->line)
			snprintf(place, sizeof place, " (%.*s:%u)", NAME_MAX, basename(symbol->file), symbol->line);
		else if (*path)
			snprintf(place, sizeof place, " (%.*s+0x%" PRIx64 ")", NAME_MAX, basename(path), address);
		size_t used = strlen(text);
		snprintf(text + used, sizeof symbols->composed_name - used, "%s%.200s%s", used ? " < " : "",
		         symbol->name ? symbol->name : SYMBOL_UNRESOLVED, place);
	}
	symbols->composed = (struct symbol){.name = text, .file = ""};
	return &symbols->composed;
}

const struct symbol *symbols_find_for(struct symbols *symbols, uint32_t type, const char *path, const char *identity,
                                      uint64_t address)
{
	if (type_is_of_address_sample(type))
		return find_place(symbols, path, identity, address);
	if (type_first_level(type) || type == TYPE_PTHREAD_FUNCTION)
		return find_or_binary(symbols, path, identity, address);
	return symbols_find(symbols, path, identity, address);
}

void symbols_close(struct symbols *symbols)
{
	if (symbols->reader)
		symbols->reader->close(symbols->binaries);
	*symbols = (struct symbols){0};
}
