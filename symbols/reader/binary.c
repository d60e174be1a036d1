/* binary.c: reads executables and libraries, with their separate debug files, for symbols.h. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/reader/names.h"
#include "symbols/reader/units.h"
#include "symbols/symbols.h"

enum { MOST_INLINED = 64 };

struct binary {
	struct binary *next;
	char *path, *identity;
	char problem[128];
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_Addr dwarf_bias;
	struct address_spans functions, variables; /* of its symbol table */
	struct debug_units units;
	bool holds_fortran;
	struct symbol found[MOST_INLINED];
	char *names[MOST_INLINED];
};

static bool has_checksum(int fd, uint32_t wanted)
{
	char buffer[16 << 10];
	uint32_t checksum = 0;
	for (ssize_t count; (count = read(fd, buffer, sizeof buffer)) > 0;)
		checksum = libdeflate_crc32(checksum, buffer, (size_t)count);
	return checksum == wanted;
}

/* In place of libdw's standard search, which ends by asking a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *path,
                           const char *link, GElf_Word checksum, char **found)
{
	static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {"/usr/lib/debug", ""}};
	int fd = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
	for (size_t i = 0; fd < 0 && link && path && i < sizeof places / sizeof *places; i++) {
		char candidate[PATH_MAX];
		snprintf(candidate, sizeof candidate, "%s%.*s%s/%s", places[i][0], (int)(strrchr(path, '/') - path),
		         path, places[i][1], link);
		if ((fd = open(candidate, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
			continue;
		if (has_checksum(fd, checksum)) {
			*found = strdup(candidate);
		} else {
			close(fd);
			fd = -1;
		}
	}
	return fd;
}

/* Of a function's several names, prefers the one that programs use: write to __libc_write. */
static void read_symbol_table(struct binary *binary)
{
	for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *name = dwfl_module_getsym_info(binary->module, i, &symbol, &address, NULL, NULL, NULL);
		if (!name || (GELF_ST_TYPE(symbol.st_info) != STT_FUNC && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT))
			continue;
		binary->holds_fortran |= strncmp(name, "_gfortran_", strlen("_gfortran_")) == 0;
		/* An undefined symbol has an address when a program that is not PIE takes a library function's. */
		spans_add(GELF_ST_TYPE(symbol.st_info) == STT_FUNC ? &binary->functions : &binary->variables,
		          (struct address_span){address, address + (symbol.st_size ? symbol.st_size : 1), (uint64_t)i,
		                                2U * (*name != '_') + (GELF_ST_BIND(symbol.st_info) != STB_LOCAL)});
	}
	spans_sort(&binary->functions);
	spans_sort(&binary->variables);
}

/* Reads the binary from `file`. Returns what is wrong, or NULL. */
static const char *read_binary(struct binary *binary, const char *file)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
	dwfl_end(binary->session);
	binary->session = NULL;
	int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return errno == ENOENT ? "it is gone" : strerror(errno);
	if (!(binary->session = dwfl_begin(&callbacks)) ||
	    !(binary->module = dwfl_report_elf(binary->session, binary->path, binary->path, fd, 0, true))) {
		close(fd);
		return dwfl_errmsg(-1);
	}
	dwfl_report_end(binary->session, NULL, NULL);

	const void *build_id = NULL;
	ssize_t bytes = dwelf_elf_gnu_build_id(dwfl_module_getelf(binary->module, &(Dwarf_Addr){0}), &build_id);
	if (strcmp(binary_identity(file, build_id, bytes > 0 ? (size_t)bytes : 0).text, binary->identity) != 0)
		return "it has changed since the run";
	read_symbol_table(binary);
	units_open(&binary->units, dwfl_module_getdwarf(binary->module, &binary->dwarf_bias));
	return NULL;
}

static struct binary *open_binary(struct binary **binaries, const char *path, const char *identity)
{
	struct binary *binary = *binaries;
	while (binary && (strcmp(binary->path, path) != 0 || strcmp(binary->identity, identity) != 0))
		binary = binary->next;
	if (binary || !(binary = calloc(1, sizeof *binary + strlen(path) + strlen(identity) + 2)))
		return binary;
	binary->path = (char *)(binary + 1);
	binary->identity = stpcpy(binary->path, path) + 1;
	stpcpy(binary->identity, identity);
	binary->next = *binaries;
	const char *problem = read_binary(binary, path);
	snprintf(binary->problem, sizeof binary->problem, "%s", problem ? problem : "");
	/* If the program was rebuilt, /proc still has its old file, while it merges the trace or waits for the
	 * merger. */
	char parent[32];
	snprintf(parent, sizeof parent, "/proc/%d/exe", getppid());
	if (problem && (!read_binary(binary, "/proc/self/exe") || !read_binary(binary, parent)))
		*binary->problem = '\0';
	return *binaries = binary;
}

static void forget_names(struct binary *binary)
{
	for (size_t i = 0; i < MOST_INLINED; i++)
		free(binary->names[i]);
	memset(binary->names, 0, sizeof binary->names);
}

static struct symbol place(const char *file, int line)
{
	return file && line > 0 ? (struct symbol){.file = file, .line = (uint32_t)line} : (struct symbol){.file = ""};
}

static struct symbol place_of_entry(Dwarf_Line *entry)
{
	int line = 0;
	dwarf_lineno(entry, &line);
	return place(dwarf_linesrc(entry, NULL, NULL), line);
}

/* Several statements may begin at one address. In a function that OpenMP has outlined, the first is the directive. */
static struct symbol place_of_first_statement(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Lines *entries;
	Dwarf_Addr start;
	size_t count = 0, low = 0;
	dwarf_getsrclines(unit, &entries, &count);
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (dwarf_lineaddr(dwarf_onesrcline(entries, middle), &start) == 0 && start < address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count && dwarf_lineaddr(dwarf_onesrcline(entries, low), &start) == 0 && start == address; low++) {
		Dwarf_Line *entry = dwarf_onesrcline(entries, low);
		bool begins = false, ends = true;
		if (dwarf_linebeginstatement(entry, &begins) == 0 && dwarf_lineendsequence(entry, &ends) == 0 &&
		    begins && !ends)
			return place_of_entry(entry);
	}
	return place(NULL, 0);
}

/* The file and line that two attributes give. The file's number refers to the unit that has the attribute. */
static struct symbol place_in(Dwarf_Die *die, unsigned file_attribute, unsigned line_attribute)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Die unit;
	Dwarf_Files *files;
	if (dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &line) != 0 ||
	    dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &file) != 0 ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return place(NULL, 0);
	return place(dwarf_filesrc(files, file, NULL, NULL), (int)line);
}

static const struct symbol *describe(struct binary *binary, uint64_t address)
{
	const struct address_span *function = spans_find(&binary->functions, address);
	const struct address_span *span = function ? function : spans_find(&binary->variables, address);
	const char *symbol = span ? dwfl_module_getsym_info(binary->module, (int)span->item, &(GElf_Sym){0},
	                                                    &(GElf_Addr){0}, NULL, NULL, NULL)
	                          : NULL;
	Dwarf_Die scopes[MOST_INLINED + 1];
	size_t count = units_find(&binary->units, address - binary->dwarf_bias, scopes, MOST_INLINED + 1);
	struct symbol *found = binary->found;
	*found = count ? place_of_entry(dwarf_getsrc_die(scopes, address - binary->dwarf_bias)) : place(NULL, 0);

	if (count > 1 && function && function->start == address) {
		struct symbol definition = place_in(&scopes[1], DW_AT_decl_file, DW_AT_decl_line);
		if (!definition.line)
			definition = place_of_first_statement(scopes, address - binary->dwarf_bias);
		*found = definition.line ? definition : *found;
		count = 2;
	}
	for (; count > 2; count--, found++) {
		found->name = binary->names[found - binary->found] = name_from_debug_info(&scopes[count - 1], NULL);
		found->caller = found + 1;
		found[1] = place_in(&scopes[count - 1], DW_AT_call_file, DW_AT_call_line);
	}
	char *name = count == 2 ? name_from_debug_info(&scopes[1], symbol) : NULL;
	found->name = binary->names[found - binary->found] =
		name || !symbol ? name : name_from_symbol(symbol, binary->holds_fortran);
	found->is_variable = span && !function;
	return binary->found;
}

static const struct symbol *find(struct binary **binaries, const char *path, const char *identity, uint64_t address,
                                 const char **problem)
{
	struct binary *binary = open_binary(binaries, path, identity);
	if (!binary || *binary->problem) {
		*problem = binary ? binary->problem : "no memory is left";
		return NULL;
	}
	forget_names(binary);
	return describe(binary, address);
}

static void close_all(struct binary *binaries)
{
	for (struct binary *binary; (binary = binaries);) {
		binaries = binary->next;
		forget_names(binary);
		units_close(&binary->units);
		free(binary->functions.items);
		free(binary->variables.items);
		dwfl_end(binary->session);
		free(binary);
	}
}

__attribute__((visibility("default"))) const struct symbol_reader tracecc_symbol_reader = {find, close_all};
