#include "instrumenter/link.h"

#include "configuration.h"
#include "instrumenter/mpi_check.h"

/* The runtime stands in for these. */
static bool is_extrae_library(const struct argument *argument)
{
	g_autofree char *name = mpi_check_library_name(argument);
	return name && g_regex_match_simple("^(seq|mpi|omp|ompi|pt|ptmpi)trace(f|cf)?$", name, 0, 0);
}

bool link_comes_late(const struct argument *argument)
{
	g_autofree char *name = mpi_check_library_name(argument);
	return is_extrae_library(argument) ||
	       (name && g_regex_match_simple("^(g?omp|iomp5|mpi(ch)?(_?cxx|fort|_mpifh|_usempi.*)?)$", name, 0, 0));
}

static void add_run_path(GPtrArray *words, const char *folder)
{
	words_add(words, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
}

static void add_static_runtime(const struct driver *driver, const char *folder, bool dynamic, GPtrArray *words)
{
	/* The C library has empty hooks, which the program's libraries and plug-ins would else find. */
	words_add(words, "-Wl,-u,tracecc_core_process_settings,-u,__cyg_profile_func_enter", NULL);
	if (dynamic) {
		words_add(words, "-Wl,-u,tracecc_relaunch_entry", NULL);
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-relaunch.a", NULL));
	}
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc.a", NULL));
	if (dynamic) {
		words_add(words, "-Xlinker", NULL);
		g_ptr_array_add(words, g_strconcat("--dynamic-list=", driver->toolchain.prefix,
		                                   "/share/tracecc/exported-symbols.list", NULL));
	}
	words_add(words, dynamic ? DEFLATE_LIBRARY : "-ldeflate", "-lpthread", "-ldl", NULL);
}

/* The shared forms of the archive's members. Other modules are for preloading, and must not take over libc's names. */
static void add_shared_runtime(const char *folder, GPtrArray *words)
{
	g_auto(GStrv) modules = g_strsplit(MODULES, ";", -1);
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc-forwarders.a", NULL));
	for (char **module = modules; *module; module++)
		g_ptr_array_add(words, g_strdup_printf("%s/libtracecc-%s.so", folder, *module));
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc.so", NULL));
}

static void add_taskloop_wrappers(const char *folder, GPtrArray *words)
{
	words_add(words, "-Wl,--wrap=GOMP_taskloop,--wrap=GOMP_taskloop_ull,--wrap=__kmpc_taskloop", NULL);
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc-taskloop.a", NULL));
}

static void add_jump_wrappers(const char *folder, bool shared, GPtrArray *words)
{
	/* The static runtime, which comes later, has jumps of its own. */
	if (!shared)
		words_add(words, "-Wl,-u,__wrap__setjmp", NULL);
	words_add(words, "-Wl,--wrap=_setjmp,--wrap=__sigsetjmp",
	          "-Wl,--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp,--wrap=__longjmp_chk", NULL);
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc-jumps.a", NULL));
}

static void add_mpi(GPtrArray *words)
{
	g_autoptr(GPtrArray) libraries = toolchain_mpi_libraries();
	words_add_all(words, libraries);
	if (!libraries->len)
		return;
	g_autofree char *folder = g_path_get_dirname(libraries->pdata[libraries->len - 1]);
	if (!g_str_has_prefix(folder, "/usr/lib"))
		add_run_path(words, folder);
}

void link_add_runtime(const struct driver *driver, GPtrArray *words)
{
	const struct command *command = &driver->command;
	bool shared = command_find(command, "-shared --shared"),
	     dynamic = !command_find(command, "-static -static-pie");
	bool partial = command_find(command, "-r -Wl,-r");
	bool bare = !shared && command_find(command, "-nostdlib -nodefaultlibs") && !command_find(command, "-lc");
	g_autofree char *folder = g_build_filename(driver->toolchain.prefix, "lib", NULL);

	if (command_find(command, "-x* --language*"))
		words_add(words, "-x", "none", NULL);
	if (!partial && !bare) {
		words_add(words, "-Wl,--push-state,--as-needed", dynamic ? "-Wl,-Bdynamic" : NULL, NULL);
		add_taskloop_wrappers(folder, words);
		/* A static link would wrap the C library's own jumps too. */
		if (dynamic)
			add_jump_wrappers(folder, shared, words);
		if (shared)
			add_shared_runtime(folder, words);
		else
			add_static_runtime(driver, folder, dynamic, words);
		words_add(words, "-Wl,--pop-state", NULL);
		if (dynamic)
			add_run_path(words, folder);
	}
	COMMAND_FOR_EACH (argument, command)
		if (link_comes_late(argument) && !is_extrae_library(argument))
			argument_add(argument, words);
	if (!partial && !bare && dynamic && !driver->toolchain.brings_mpi) {
		words_add(words, "-Wl,--push-state,--as-needed,-Bdynamic", NULL);
		add_mpi(words);
		words_add(words, "-Wl,--pop-state", NULL);
	}
}
