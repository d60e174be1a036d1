#include "instrumenter/command/compilers.h"

/* The C and C++ compilers of all families accept the options that the wrappers give them. */
static const struct {
	const char *signature;       /* in the answer to --version; the first row that matches counts */
	const char *fortran_options; /* separated by spaces */
} families[] = {
	[COMPILER_GCC] = {"Free Software Foundation",
                          "-fpreprocessed -ffree-line-length-none -fdec-static -fallow-argument-mismatch "
                          "-fallow-invalid-boz -Wno-conversion -Wno-conversion-extra -Wno-unused-command-line-argument "
                          "-print-search-dirs -print-libgcc-file-name"},
	[COMPILER_FLANG] = {"flang", ""},
	[COMPILER_CLANG] = {"clang version", ""},
	[COMPILER_OTHER] = {"", ""},
};

const char *compiler_version(const struct toolchain *toolchain)
{
	static const char *version;
	if (!version)
		version = toolchain_ask(toolchain, "--version") ?: "";
	return version;
}

enum compiler_family compiler_family(const struct toolchain *toolchain)
{
	enum compiler_family family = COMPILER_GCC;
	while (!strstr(compiler_version(toolchain), families[family].signature))
		family++;
	return family;
}

bool compiler_accepts(const struct toolchain *toolchain, const char *option)
{
	return toolchain->language != LANGUAGE_FORTRAN ||
	       list_has(families[compiler_family(toolchain)].fortran_options, option);
}

void compiler_offer(const struct toolchain *toolchain, const char *option, GPtrArray *words)
{
	if (compiler_accepts(toolchain, option))
		list_add(words, option, NULL);
}

void compiler_add_mpi_fortran_options(const struct toolchain *toolchain, GPtrArray *words)
{
	POINTERS_FOR_EACH (char, option, toolchain->mpi.gfortran_options)
		if (toolchain->language == LANGUAGE_FORTRAN && compiler_accepts(toolchain, option))
			g_ptr_array_insert(words, (gint)toolchain->compiler->len, g_strdup(option));
}
