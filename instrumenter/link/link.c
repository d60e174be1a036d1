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
	return name && g_regex_match_simple("^(seq|mpi|omp|ompi|(pt|nanos|smpss)(mpi)?)trace(f|cf)?$", name, 0, 0);
}

bool link_follows_runtime(const struct argument *argument)
{
	g_autofree char *name = library_name(argument);
	return is_extrae_library(argument) ||
	       (name &&
	        g_regex_match_simple("^(g?omp|iomp5|mpi(ch)?(_?cxx|fort|_abi|_mpifh|_usempi.*)?)$", name, 0, 0));
}

static void add_file(const struct invocation *invocation, const char *name, GPtrArray *words)
{
	g_ptr_array_add(words, g_build_filename(invocation->toolchain.prefix, "lib", name, NULL));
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

static bool is_archive(const struct command_line *command, const struct argument *library)
{
	return g_strcmp0(library_mode_at(command, library).kind, "-Wl,-Bstatic") == 0 ||
	       g_str_has_suffix(library->value ?: library->word, ".a");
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
		follows_archive |= !dynamic || is_archive(command, argument);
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
	if (!path || !strstr(path, ".so"))
		return false;
	g_autofree char *symbols = subprocess_output(LIST("nm", "--dynamic", "--defined-only", path));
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

static void add_static_runtime(const struct invocation *invocation, bool dynamic, GPtrArray *words)
{
	/* The C library has empty hooks, which the program's libraries and plug-ins would otherwise find. */
	list_add(words, "-Wl,-u,tracecc_core_process_settings,-u,__cyg_profile_func_enter", NULL);
	list_add(words, invocation->toolchain.mpi.archive, NULL);
	if (names_openmp(&invocation->command) || !dynamic) {
		add_file(invocation, "libtracecc.a", words);
	} else {
		add_file(invocation, "libtracecc-without-openmp.a", words);
		/* In case the compiler adds an OpenMP library unasked. */
		add_file(invocation, "libtracecc-openmp.so", words);
	}
	g_auto(GStrv) libraries = g_strsplit(PROGRAM_LIBRARIES, ";", -1);
	for (char **library = libraries; *library; library++)
		list_add(words, *library, NULL);
}

/* Adds the shared library of each member of libtracecc.a. The modules for preloading would replace libc's functions. */
static void add_shared_runtime(const struct invocation *invocation, GPtrArray *words)
{
	g_auto(GStrv) files = g_strsplit("libtracecc-forwarders.a;" MODULES ";libtracecc.so", ";", -1);
	for (char **file = files; *file; file++)
		add_file(invocation, *file, words);
}

/* Asks for the members of libtracecc-glue.a. A static link has none: it would wrap the C library's own jumps too. */
static void add_glue(const struct invocation *invocation, bool shared, GPtrArray *words)
{
	list_add(words, "-Wl,--wrap=_setjmp,--wrap=__sigsetjmp",
	         "-Wl,--wrap=getcontext,--wrap=setcontext,--wrap=swapcontext,--wrap=makecontext,--wrap=vfork",
	         "-Wl,--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp,--wrap=__longjmp_chk",
	         "-Wl,--wrap=unshare,--wrap=setns", NULL);
	/* The static runtime, which comes later, has jumps of its own. */
	if (!shared)
		list_add(words, "-Wl,-u,__wrap__setjmp,-u,tracecc_relaunch_entry,-u,tracecc_loader_rebind_all",
		         "-Wl,-u,tracecc_sees_openmp", NULL);
	if (shared)
		list_add(words, "-Wl,-u,tracecc_library_start", NULL);
	else if (command_find(&invocation->command, NO_START_FILES))
		list_add(words, "-Wl,-u,tracecc_own_start_entry", NULL);
	else if (command_find(&invocation->command, "-pg -p --profile"))
		list_add(words, "-Wl,-u,tracecc_gprof_start,--defsym=__gmon_start__=tracecc_gprof_start", NULL);
	add_file(invocation, "libtracecc-glue.a", words);
	g_autofree char *folder = g_build_filename(invocation->toolchain.prefix, "lib", NULL);
	library_add_run_path(words, folder);
}

static bool links_static_gomp(const struct command_line *command, bool dynamic)
{
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *name = library_name(argument);
		if (g_strcmp0(name, "gomp") == 0 && is_archive(command, argument))
			return true;
	}
	return !dynamic;
}

/* The runtime redirects the references to a shared libgomp. Those to a static one are left to the linker. */
static void add_static_gomp(const struct invocation *invocation, GPtrArray *words)
{
	g_autofree char *options =
		g_strdup_printf("@%s/share/tracecc/static-gomp.options", invocation->toolchain.prefix);
	list_add_for_linker(words, options);
	add_file(invocation, "libtracecc-static-gomp.a", words);
}

static void add_runtime(const struct invocation *invocation, bool shared, bool dynamic, GPtrArray *words)
{
	if (dynamic && !shared) {
		exports_add(invocation, words);
		keep_tools(invocation, words);
	}
	list_add(words, "-Wl,--push-state,--as-needed", dynamic ? "-Wl,-Bdynamic" : NULL, NULL);
	if (links_static_gomp(&invocation->command, dynamic))
		add_static_gomp(invocation, words);
	if (dynamic)
		add_glue(invocation, shared, words);
	if (shared)
		add_shared_runtime(invocation, words);
	else
		add_static_runtime(invocation, dynamic, words);
	list_add(words, "-Wl,--pop-state", NULL);
}

void link_add_runtime(const struct invocation *invocation, GPtrArray *words)
{
	const struct command_line *command = &invocation->command;
	bool shared = command_find(command, "-shared --shared") || mentions(command, "--?shared|-Bshareable");
	bool dynamic = shared || !command_find(command, "-static --static -static-pie --static-pie");
	bool partial = mentions(command, "-r|--relocatable|-Ur");
	bool traced = !partial && (shared || starts_c_library(command, dynamic));

	if (command_find(command, "-x* --language*"))
		list_add(words, "-x", "none", NULL);
	if (traced)
		add_runtime(invocation, shared, dynamic, words);
	add_late_libraries(command, dynamic, words);
	if (traced && dynamic) {
		list_add(words, "-Wl,--push-state,--as-needed,-Bdynamic", NULL);
		list_extend(words, invocation->toolchain.mpi.libraries);
		list_add(words, "-Wl,--pop-state", NULL);
	}
	if (partial || shared)
		return;
	if (traced && command_find(command, NO_DEFAULT_LIBRARIES " " NO_START_FILES))
		add_default_libraries(invocation, dynamic, words);
	if (command_find(command, NO_START_FILES))
		add_file(invocation, "libtracecc-bare.a", words);
}
