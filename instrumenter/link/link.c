#include "instrumenter/link/link.h"

#include "configuration.h"
#include "instrumenter/link/exports.h"
#include "instrumenter/link/library.h"

#define NO_DEFAULT_LIBRARIES "-nostdlib --no-standard-libraries -nodefaultlibs -nolibc"
#define NO_START_FILES "-nostdlib --no-standard-libraries -nostartfiles"

/* The runtime replaces Extrae's libraries. */
static bool is_extrae_library(const struct argument *argument)
{
	g_autofree char *name = library_name(argument);
	return name && g_regex_match_simple("^(seq|mpi|omp|ompi|pt|ptmpi)trace(f|cf)?$", name, 0, 0);
}

bool link_follows_runtime(const struct argument *argument)
{
	g_autofree char *name = library_name(argument);
	return is_extrae_library(argument) ||
	       (name && g_regex_match_simple("^(g?omp|iomp5|mpi(ch)?(_?cxx|fort|_mpifh|_usempi.*)?)$", name, 0, 0));
}

static void add_run_path(GPtrArray *words, const char *folder)
{
	list_add(words, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
}

static void add_static_runtime(const char *folder, bool dynamic, bool has_openmp, GPtrArray *words)
{
	/* The C library has empty hooks, which the program's libraries and plug-ins would otherwise find. */
	list_add(words, "-Wl,-u,tracecc_core_process_settings,-u,__cyg_profile_func_enter", NULL);
	if (dynamic) {
		list_add(words, "-Wl,-u,tracecc_relaunch_entry,-u,tracecc_loader_rebind_all", NULL);
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-relaunch.a", NULL));
	}
	if (has_openmp || !dynamic) {
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc.a", NULL));
	} else {
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-without-openmp.a", NULL));
		/* In case the compiler adds an OpenMP library unasked. */
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-openmp.so", NULL));
	}
	list_add(words, dynamic ? DEFLATE_LIBRARY : "-ldeflate", "-lpthread", "-ldl", NULL);
}

/* Adds the shared library of each member of libtracecc.a. The modules for preloading would replace libc's functions. */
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
	list_add(words, "-Wl,--wrap=GOMP_taskloop,--wrap=GOMP_taskloop_ull,--wrap=__kmpc_taskloop", NULL);
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc-taskloop.a", NULL));
}

static void add_jump_wrappers(const char *folder, bool shared, GPtrArray *words)
{
	/* The static runtime, which comes later, has jumps of its own. */
	if (!shared)
		list_add(words, "-Wl,-u,__wrap__setjmp", NULL);
	list_add(words, "-Wl,--wrap=_setjmp,--wrap=__sigsetjmp",
	         "-Wl,--wrap=getcontext,--wrap=setcontext,--wrap=swapcontext,--wrap=makecontext,--wrap=vfork",
	         "-Wl,--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp,--wrap=__longjmp_chk", NULL);
	g_ptr_array_add(words, g_build_filename(folder, "libtracecc-jumps.a", NULL));
}

static void add_mpi(GPtrArray *words)
{
	g_autoptr(GPtrArray) libraries = toolchain_mpi_libraries();
	POINTERS_FOR_EACH (char, library, libraries)
		list_add(words, library, NULL);
	if (!libraries->len)
		return;
	g_autofree char *folder = g_path_get_dirname(libraries->pdata[libraries->len - 1]);
	if (!g_str_has_prefix(folder, "/usr/lib"))
		add_run_path(words, folder);
}

/* Whether any word of the command matches, also as a part of -Wl. */
static bool mentions(const struct command_line *command, const char *pattern)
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

static bool names_openmp(const struct command_line *command)
{
	return mentions(command, "-fopenmp(=.*)?|-[qi]?openmp|-fiopenmp|-mp|(-l|lib)(g?omp|iomp5)(\\..*)?");
}

/* Adds the libraries that follow the runtime. After a static one, repeats all later libraries, which it may need. */
static void add_late_libraries(const struct command_line *command, bool dynamic, GPtrArray *words)
{
	bool follows_archive = false;
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *name = library_name(argument);
		if (!name || is_extrae_library(argument) || !(follows_archive || link_follows_runtime(argument)))
			continue;
		struct library_mode mode = library_mode_at(command, argument);
		follows_archive |= !dynamic || g_strcmp0(mode.kind, "-Wl,-Bstatic") == 0 ||
		                   g_str_has_suffix(argument->value ?: argument->word, ".a");
		list_add(words, "-Wl,--push-state", mode.kind, NULL);
		list_add(words, mode.need, NULL);
		command_add_argument(argument, words);
		list_add(words, "-Wl,--pop-state", NULL);
	}
}

/* Whether an argument names a shared library that defines MPI's functions, and is not Extrae's. */
static bool is_tool(const struct invocation *invocation, const struct argument *library)
{
	g_autofree char *path = library_locate(invocation, &invocation->command, library);
	if (!path || !strstr(path, ".so") ||
	    g_strcmp0(library_mode_at(&invocation->command, library).kind, "-Wl,-Bstatic") == 0)
		return false;
	GPtrArray *question = list_new();
	list_add(question, "nm", "--dynamic", "--defined-only", path, NULL);
	g_autofree char *symbols = subprocess_output(question);
	return symbols && !strstr(symbols, " Extrae_") &&
	       g_regex_match_simple(" [TW] (MPI_[A-Z][a-z]|mpi_\\w+_$)", symbols, G_REGEX_MULTILINE, 0);
}

/* Under --as-needed, gold and lld drop a PMPI library once our MPI wrappers define all the functions that the program
 * took from it. Also, Open MPI's tool libompitrace has the name of one of Extrae's libraries. */
static void keep_tools(const struct invocation *invocation, GPtrArray *words)
{
	bool may_drop = command_find(&invocation->command, "-fuse-ld=* --ld-path=*");
	COMMAND_FOR_EACH (argument, &invocation->command) {
		g_autofree char *name = library_name(argument);
		if (name && (g_str_equal(name, "ompitrace") || (may_drop && !link_follows_runtime(argument))) &&
		    is_tool(invocation, argument)) {
			list_add(words, "-Wl,--push-state,--no-as-needed,-Bdynamic", NULL);
			command_add_argument(argument, words);
			list_add(words, "-Wl,--pop-state", NULL);
		}
	}
}

/* Adds the default libraries, which the user has switched off and the runtime needs. */
static void add_default_libraries(const struct invocation *invocation, bool dynamic, GPtrArray *words)
{
	g_autofree char *support = toolchain_ask(&invocation->toolchain, "-print-libgcc-file-name");
	list_add(words, "-Wl,--push-state,--as-needed", dynamic ? "-Wl,-Bdynamic" : NULL, NULL);
	list_add(words, "-Wl,--start-group", "-lc", support, NULL);
	if (!dynamic && support && g_str_has_suffix(support, "/libgcc.a"))
		list_add(words, "-lgcc_eh", NULL);
	list_add(words, "-Wl,--end-group,--pop-state", NULL);
}

/* A static program has its C library set up by the usual start file; a dynamic one, by the loader. */
static bool starts_c_library(const struct command_line *command, bool dynamic)
{
	if (!command_find(command, NO_START_FILES) || mentions(command, "[a-zA-Z]*crt1\\.o"))
		return true;
	return dynamic &&
	       (!command_find(command, NO_DEFAULT_LIBRARIES) || mentions(command, "-lc|libc(-[0-9.]+)?\\.so[0-9.]*"));
}

static void add_runtime(const struct invocation *invocation, const char *folder, bool shared, bool dynamic,
                        GPtrArray *words)
{
	if (dynamic && !shared) {
		exports_add(invocation, words);
		keep_tools(invocation, words);
	}
	list_add(words, "-Wl,--push-state,--as-needed", dynamic ? "-Wl,-Bdynamic" : NULL, NULL);
	add_taskloop_wrappers(folder, words);
	/* A static link would wrap the C library's own jumps too. */
	if (dynamic)
		add_jump_wrappers(folder, shared, words);
	bool own_start = dynamic && command_find(&invocation->command, NO_START_FILES);
	bool gprof = dynamic && !shared && !own_start && command_find(&invocation->command, "-pg -p --profile");
	if (own_start)
		list_add(words, shared ? "-Wl,-u,tracecc_library_start" : "-Wl,-u,tracecc_own_start_entry", NULL);
	if (gprof)
		list_add(words, "-Wl,-u,tracecc_gprof_start,--defsym=__gmon_start__=tracecc_gprof_start", NULL);
	if (own_start || gprof)
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-start.a", NULL));
	if (shared)
		add_shared_runtime(folder, words);
	else
		add_static_runtime(folder, dynamic, names_openmp(&invocation->command), words);
	list_add(words, "-Wl,--pop-state", NULL);
	if (dynamic)
		add_run_path(words, folder);
}

void link_add_runtime(const struct invocation *invocation, GPtrArray *words)
{
	const struct command_line *command = &invocation->command;
	bool shared = command_find(command, "-shared --shared") || mentions(command, "--?shared|-Bshareable");
	bool dynamic = shared || !command_find(command, "-static --static -static-pie --static-pie");
	bool partial = mentions(command, "-r|--relocatable|-Ur");
	bool traced = !partial && (shared || starts_c_library(command, dynamic));
	g_autofree char *folder = g_build_filename(invocation->toolchain.prefix, "lib", NULL);

	if (command_find(command, "-x* --language*"))
		list_add(words, "-x", "none", NULL);
	if (traced)
		add_runtime(invocation, folder, shared, dynamic, words);
	add_late_libraries(command, dynamic, words);
	if (traced && dynamic && !invocation->toolchain.brings_mpi) {
		list_add(words, "-Wl,--push-state,--as-needed,-Bdynamic", NULL);
		add_mpi(words);
		list_add(words, "-Wl,--pop-state", NULL);
	}
	if (partial || shared)
		return;
	if (traced && command_find(command, NO_DEFAULT_LIBRARIES " " NO_START_FILES))
		add_default_libraries(invocation, dynamic, words);
	if (command_find(command, NO_START_FILES))
		g_ptr_array_add(words, g_build_filename(folder, "libtracecc-bare.a", NULL));
}
