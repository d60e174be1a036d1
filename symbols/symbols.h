/* symbols.h: the function, file and line of an address in a binary. libtracecc-symbols.so (symbols/reader/), which is
 * loaded on first use, reads the binaries; without that library every address is unknown. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "events/label.h"

struct symbol {
	const char *name;            /* NULL if unknown */
	const char *file;            /* empty if unknown */
	uint32_t line;               /* 0 if unknown */
	const struct symbol *caller; /* the function into which this one was inlined, or NULL */
	bool is_variable;
};

/* Tells a binary from a later one of the same name: its build ID, or else its size and time, in hexadecimal. */
struct binary_identity {
	char text[65];
};

/* Safe in a signal handler. */
static inline struct binary_identity binary_identity(const char *path, const unsigned char *build_id, size_t bytes)
{
	struct binary_identity identity = {""};
	struct stat status;
	unsigned char stamp[2 * sizeof(int64_t)] = {0};
	if (!bytes && stat(path, &status) == 0) {
		int64_t time = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
		build_id = memcpy(stamp, (int64_t[]){status.st_size, time}, sizeof stamp);
		bytes = sizeof stamp;
	}
	for (size_t i = 0; i < bytes && i < sizeof identity.text / 2; i++) {
		identity.text[2 * i] = "0123456789abcdef"[build_id[i] >> 4];
		identity.text[2 * i + 1] = "0123456789abcdef"[build_id[i] & 15];
	}
	return identity;
}

struct binary;

/* What the library exports, as tracecc_symbol_reader. `binaries` lists the binaries that the library has open. */
struct symbol_reader {
	const struct symbol *(*find)(struct binary **binaries, const char *path, const char *identity, uint64_t address,
	                             const char **problem);
	void (*close)(struct binary *binaries);
};

/* Starts zeroed, but for `folders`. */
struct symbols {
	/* NULL, or a list that ends with NULL. A binary that is gone or has changed is sought in each, by its path and by its
	 * name. */
	const char *const *folders;
	const struct symbol_reader *reader;
	struct binary *binaries;
	char no_reader[256]; /* why the library could not be loaded */
	const char *problem; /* why the last call could not read the binary at all, or NULL */
	struct symbol composed;
	char composed_name[512];
};

/* Never NULL; the result lasts until the next call. A function's first address gives the line of its definition. */
const struct symbol *symbols_find(struct symbols *symbols, const char *path, const char *identity, uint64_t address);

/* Likewise, but named as suits the event type.
 *   - In a call stack or as a thread's start, an address without a symbol is named after its binary.
 *   - For a sampled address, code reads "grow (mesh.c:12) < setup (main.c:40)", with the functions into which it was inlined. */
const struct symbol *symbols_find_for(struct symbols *symbols, uint32_t type, const char *path, const char *identity,
                                      uint64_t address);

void symbols_close(struct symbols *symbols);

#endif
