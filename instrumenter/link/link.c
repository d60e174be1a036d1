#include "instrumenter/link/link.h"

#include "configuration.h"
#include "instrumenter/link/exports.h"
#include "instrumenter/link/mpi_check.h"

#define NO_DEFAULT_LIBRARIES "-nostdlib --no-standard-libraries -nodefaultlibs -nolibc"
#define NO_START_FILES "-nostdlib --no-standard-libraries -nostartfiles"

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

static void add_static_runtime(const char *folder, bool dynamic, GPtrArray *words)
{
	/* The C library has empty hooks, which the program's libraries and plug-ins would else find. */
	words_add(words, "-Wl,-u,tracecc_core_process_settings,-u,__cyg_profile_func_enter", NULL);
	if (dynamic) {
		words_add(words, "-Wl,-u,tracecc_relaunch_entry,-u,tracecc_loader_rebind_all", NULL);
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-relaunch.a", NULL));
	}
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc.a", NULL));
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
	          "-Wl,--wrap=getcontext,--wrap=setcontext,--wrap=swapcontext,--wrap=makecontext,--wrap=vfork",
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

/* Whether any word of the command matches, also as a part of -Wl. */
static bool mentions(const struct command *command, const char *pattern)
{
	g_autofree char *whole = g_strdup_printf("(^|[,/:])(%s)($|,)", pattern);
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *text = g_strconcat(argument->word, argument->next, NULL);
		if (g_regex_match_simple(whole, text, 0, 0) ||
		    (argument->next && g_regex_match_simple(whole, argument->next, 0, 0)))
			return true;
	}
	return false;
}

/* The linker's options in force at an argument, which decide how it takes a library. */
struct library_mode {
	const char *kind, *need; /* NULL: the default */
};

static struct library_mode mode_at(const struct command *command, const struct argument *library)
{
	static const char *const statics[] = {"Bstatic", "dn", "non_shared", "static", NULL};
	static const char *const dynamics[] = {"Bdynamic", "dy", "call_shared", NULL};
	struct library_mode modes[8] = {0}, *mode = modes;
	COMMAND_FOR_EACH (argument, command) {
		if (argument == library)
			break;
		if (g_strcmp0(argument->option, "-Wl,") != 0 && g_strcmp0(argument->option, "-Xlinker") != 0)
			continue;
		g_auto(GStrv) parts = g_strsplit(argument->value, ",", -1);
		for (char **part = parts; *part; part++) {
			const char *name = *part + strspn(*part, "-");
			if (name == *part)
				continue;
			if (g_strv_contains(statics, name))
				mode->kind = "-Wl,-Bstatic";
			else if (g_strv_contains(dynamics, name))
				mode->kind = "-Wl,-Bdynamic";
			else if (g_str_equal(name, "as-needed") || g_str_equal(name, "no-as-needed"))
				mode->need = *name == 'a' ? "-Wl,--as-needed" : "-Wl,--no-as-needed";
			else if (g_str_equal(name, "push-state") && mode < modes + G_N_ELEMENTS(modes) - 1)
				mode[1] = *mode, mode++;
			else if (g_str_equal(name, "pop-state") && mode > modes)
				mode--;
		}
	}
	return *mode;
}

/* An archive that was moved needs the libraries that followed it to follow it again. */
static void add_late_libraries(const struct command *command, bool dynamic, GPtrArray *words)
{
	bool follows_archive = false;
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *name = mpi_check_library_name(argument);
		if (!name || is_extrae_library(argument) || !(follows_archive || link_comes_late(argument)))
			continue;
		struct library_mode mode = mode_at(command, argument);
		follows_archive |= !dynamic || g_strcmp0(mode.kind, "-Wl,-Bstatic") == 0 ||
		                   g_str_has_suffix(argument->value ?: argument->word, ".a");
		words_add(words, "-Wl,--push-state", mode.kind, NULL);
		words_add(words, mode.need, NULL);
		argument_add(argument, words);
		words_add(words, "-Wl,--pop-state", NULL);
	}
}

/* Whether an argument names a shared library that defines MPI's functions, and is not Extrae's. */
static bool is_tool(const struct driver *driver, const struct argument *library)
{
	g_autofree char *path = mpi_check_locate(driver, &driver->command, library);
	if (!path || !strstr(path, ".so") || g_strcmp0(mode_at(&driver->command, library).kind, "-Wl,-Bstatic") == 0)
		return false;
	g_autoptr(GPtrArray) question = words_new();
	words_add(question, "nm", "--dynamic", "--defined-only", path, NULL);
	g_autofree char *symbols = process_ask(question);
	return symbols && !strstr(symbols, " Extrae_") &&
	       g_regex_match_simple(" [TW] (MPI_[A-Z][a-z]|mpi_\\w+_$)", symbols, G_REGEX_MULTILINE, 0);
}

/* Under --as-needed, gold and lld drop a PMPI library once our wrappers have replaced all that it was needed for. And
 * Open MPI brings one, libompitrace, that has the name of a library of Extrae's. */
static void keep_tools(const struct driver *driver, GPtrArray *words)
{
	bool may_drop = command_find(&driver->command, "-fuse-ld=* --ld-path=*");
	COMMAND_FOR_EACH (argument, &driver->command) {
		g_autofree char *name = mpi_check_library_name(argument);
		if (name && (g_str_equal(name, "ompitrace") || (may_drop && !link_comes_late(argument))) &&
		    is_tool(driver, argument)) {
			words_add(words, "-Wl,--push-state,--no-as-needed,-Bdynamic", NULL);
			argument_add(argument, words);
			words_add(words, "-Wl,--pop-state", NULL);
		}
	}
}

/* What the compiler would have put last, and the runtime needs there. */
static void add_default_libraries(const struct driver *driver, bool dynamic, GPtrArray *words)
{
	g_autoptr(GPtrArray) question = toolchain_command(&driver->toolchain);
	words_add(question, "-print-libgcc-file-name", NULL);
	g_autofree char *support = process_ask(question);
	words_add(words, "-Wl,--push-state,--as-needed", dynamic ? "-Wl,-Bdynamic" : NULL, NULL);
	words_add(words, "-Wl,--start-group", "-lc", support, NULL);
	if (!dynamic && support && g_str_has_suffix(support, "/libgcc.a"))
		words_add(words, "-lgcc_eh", NULL);
	words_add(words, "-Wl,--end-group,--pop-state", NULL);
}

/* A static program has its C library set up by the usual start file; a dynamic one, by the loader. */
static bool starts_c_library(const struct command *command, bool dynamic)
{
	if (!command_find(command, NO_START_FILES) || mentions(command, "[a-zA-Z]*crt1\\.o"))
		return true;
	return dynamic &&
	       (!command_find(command, NO_DEFAULT_LIBRARIES) || mentions(command, "-lc|libc(-[0-9.]+)?\\.so[0-9.]*"));
}

static void add_runtime(const struct driver *driver, const char *folder, bool shared, bool dynamic, GPtrArray *words)
{
	if (dynamic && !shared) {
		exports_add(driver, words);
		keep_tools(driver, words);
	}
	words_add(words, "-Wl,--push-state,--as-needed", dynamic ? "-Wl,-Bdynamic" : NULL, NULL);
	add_taskloop_wrappers(folder, words);
	/* A static link would wrap the C library's own jumps too. */
	if (dynamic)
		add_jump_wrappers(folder, shared, words);
	if (!shared && dynamic && command_find(&driver->command, NO_START_FILES))
		words_add(words, "-Wl,-u,tracecc_own_start_entry", NULL);
	if (shared)
		add_shared_runtime(folder, words);
	else
		add_static_runtime(folder, dynamic, words);
	words_add(words, "-Wl,--pop-state", NULL);
	if (dynamic)
		add_run_path(words, folder);
}

void link_add_runtime(const struct driver *driver, GPtrArray *words)
{
	const struct command *command = &driver->command;
	bool shared = command_find(command, "-shared --shared") || mentions(command, "--?shared|-Bshareable");
	bool dynamic = shared || !command_find(command, "-static --static -static-pie --static-pie");
	bool partial = mentions(command, "-r|--relocatable|-Ur");
	bool traced = !partial && (shared || starts_c_library(command, dynamic));
	g_autofree char *folder = g_build_filename(driver->toolchain.prefix, "lib", NULL);

	if (command_find(command, "-x* --language*"))
		words_add(words, "-x", "none", NULL);
	if (traced)
		add_runtime(driver, folder, shared, dynamic, words);
	add_late_libraries(command, dynamic, words);
	if (traced && dynamic && !driver->toolchain.brings_mpi) {
		words_add(words, "-Wl,--push-state,--as-needed,-Bdynamic", NULL);
		add_mpi(words);
		words_add(words, "-Wl,--pop-state", NULL);
	}
	if (partial || shared)
		return;
	if (traced && command_find(command, NO_DEFAULT_LIBRARIES " " NO_START_FILES))
		add_default_libraries(driver, dynamic, words);
	if (command_find(command, NO_START_FILES))
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-bare.a", NULL));
}
