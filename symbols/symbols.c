#include "symbols/symbols.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/system/library.h"

static void load_reader(struct symbols *symbols)
{
	const char *reason;
	void *library = library_open("symbols", &reason);
	if (!library || !(symbols->reader = dlsym(library, "tracecc_symbol_reader")))
		snprintf(symbols->no_reader, sizeof symbols->no_reader, "%s", library ? dlerror() : reason);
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
	return symbol ? symbol : &unknown;
}

const struct symbol *symbols_find_or_binary(struct symbols *symbols, const char *path, const char *identity,
                                            uint64_t address)
{
	const struct symbol *symbol = symbols_find(symbols, path, identity, address);
	if (symbol->name || !*path || symbols->problem)
		return symbol;
	snprintf(symbols->binary_name, sizeof symbols->binary_name, SYMBOL_UNRESOLVED " (%s)", basename(path));
	symbols->binary_only = (struct symbol){.name = symbols->binary_name, .file = ""};
	return &symbols->binary_only;
}

void symbols_close(struct symbols *symbols)
{
	if (symbols->reader)
		symbols->reader->close(symbols->binaries);
	*symbols = (struct symbols){0};
}
