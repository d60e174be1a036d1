#include "tracerun/preloading.h"

#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings/settings.h"
#include "tools-common/error.h"
#include "tracerun/protocol/protocol.h"

extern const ElfW(Ehdr) __ehdr_start; /* tracerun's own */

static bool changes_identity(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	                                    (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

static bool has_loader(const ElfW(Ehdr) * header, size_t size)
{
	ElfW(Phdr) segment = {0};
	for (size_t i = 0, at = header->e_phoff; i < header->e_phnum && at <= size - sizeof segment;
	     i++, at += sizeof segment) {
		memcpy(&segment, (const char *)header + at, sizeof segment);
		if (segment.p_type == PT_INTERP)
			return true;
	}
	return false;
}

const char *preloading_obstacle(const char *path)
{
	g_autoptr(GMappedFile) file =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
	size_t size = file ? g_mapped_file_get_length(file) : 0;
	const ElfW(Ehdr) *header = size >= sizeof *header ? (const void *)g_mapped_file_get_contents(file) : NULL;
	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return NULL;
	if (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] || header->e_machine != __ehdr_start.e_machine)
		return "is for another kind of processor, so it runs untraced";
	if (changes_identity(path))
		return "is set-user-ID or set-group-ID, so it runs untraced; use a copy without that bit";
	if (has_loader(header, size))
		return NULL;
	return memmem(header, size, "TRACECC_OUTPUT", strlen("TRACECC_OUTPUT"))
	               ? "is linked statically, so only what the wrappers built into it is recorded"
	               : "is linked statically, so it runs untraced; link it dynamically, or rebuild it with tracecc";
}

/* These come after the sources in LD_PRELOAD: "preload" looks up the functions that the sources intercept. */
static const char *const always[] = {"preload", "extrae", "api", "functions", "openmp-model", "switches", "restart"};

/* Old entries that contain `ours` come from an earlier tracerun, and are dropped. */
static void prepend(const char *variable, const char *entries, const char *ours)
{
	g_autoptr(GString) value = g_string_new(entries);
	g_auto(GStrv) old = g_getenv(variable) ? g_strsplit(g_getenv(variable), ":", -1) : NULL;
	for (char **entry = old; entry && *entry; entry++)
		if (!strstr(*entry, ours) || strchr(*entry, ' '))
			g_string_append_printf(value, ":%s", *entry);
	g_setenv(variable, value->str, TRUE);
}

bool preloading_arrange(unsigned record, GError **error)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", error);
	if (!self)
		return false;
	g_autofree char *folder = g_canonicalize_filename("../../lib", self);
	if (strchr(folder, ':'))
		return error_set(error, 0, "the loader cannot take a path with a colon, as %s is; move Tracecc",
		                 folder);

	/* LD_PRELOAD cannot hold a blank, but LD_LIBRARY_PATH can. */
	bool by_name = strchr(folder, ' ');
	g_autoptr(GString) libraries = g_string_new("");
	g_autoptr(GPtrArray) modules = g_ptr_array_new();
	for (const struct tracerun_source *source = tracerun_sources; source->name; source++)
		if (record & source->bits)
			g_ptr_array_add(modules, (void *)source->name);
	for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
		g_ptr_array_add(modules, (void *)always[i]);
	for (guint i = 0; i < modules->len; i++) {
		g_autofree char *path = g_strdup_printf("%s/libtracecc-%s.so", folder, (const char *)modules->pdata[i]);
		if (access(path, R_OK) != 0)
			return error_set(error, 0, "%s is missing; install Tracecc again", path);
		g_string_append_printf(libraries, "%s%s", libraries->len ? ":" : "", by_name ? basename(path) : path);
	}

	prepend("LD_PRELOAD", libraries->str, "libtracecc-");
	prepend("ASAN_OPTIONS", TRACERUN_ASAN_OPTION, TRACERUN_ASAN_OPTION);
	if (by_name)
		prepend("LD_LIBRARY_PATH", folder, folder);
	return true;
}
