#include "instrumenter/link/exports.h"

#include <stdio.h>

#include "tools-common/intern.h"

/* The archives that compilers add by themselves. */
#define IMPLICIT_ARCHIVES                                                                                          \
	"libgcc.a:libgcc_eh.a:libstdc++.a:libc++.a:libc++abi.a:libunwind.a:libgfortran.a:libquadmath.a:libgomp.a:" \
	"libomp.a:libatomic.a:libgcov.a:libc_nonshared.a"

#define COMMENTS "(?:\\s|/\\*.*?\\*/|#[^\\n]*\\n)*+"

/* What comes before the first version in a linker script. */
#define VERSION_COMMAND "(?:/\\*.*?\\*/|\"[^\"]*\"|\\w++|.)*?\\bVERSION" COMMENTS "{"

struct export_state {
	const char *list; /* the file of our names */
	GString *archives;
	bool has_version; /* a script has our names already */
	char *folder;     /* of a linker script that was copied, and may name files beside it */
};

/* Returns the names of all archives that the words may stand for, with colons between them. */
static GString *list_archives(const GPtrArray *words)
{
	GString *archives = g_string_new(IMPLICIT_ARCHIVES);
	for (guint i = 0; i < words->len; i++) {
		g_auto(GStrv) parts = g_strsplit_set(words->pdata[i], ",:", -1);
		bool follows_l = i && g_str_equal(words->pdata[i - 1], "-l");
		for (char **part = parts; *part; part++) {
			g_autofree char *file = g_path_get_basename(*part);
			if (g_str_has_suffix(file, ".a"))
				g_string_append_printf(archives, ":%s", file);
			else if (follows_l || g_str_has_prefix(*part, "-l"))
				g_string_append_printf(archives, ":lib%s.a", *part + (follows_l ? 0 : 2));
		}
	}
	return archives;
}

static char *keep_in_exclusion(struct export_state *export_state, const char *libraries)
{
	return g_strdup(g_regex_match_simple("(^|[,:])ALL($|[,:])", libraries, 0, 0) ? export_state->archives->str
	                                                                             : libraries);
}

/* Returns a copy of a script with our names in its first version, which follows the pattern `lead`. The linker is left to
 * report a bad script. */
static char *add_to_version(struct export_state *export_state, const char *path, const char *lead)
{
	g_autofree char *script = NULL, *list = NULL;
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *pattern = g_strconcat(
		"^", lead, COMMENTS "[^\\s{/#]*" COMMENTS "{(" COMMENTS "global\\s*:)?(?=" COMMENTS "(local\\s*:)?)",
		NULL);
	g_autoptr(GRegex) opening = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
	int end;
	if (export_state->has_version || !(list = file_read(export_state->list)) || !(script = file_read(path)) ||
	    !g_regex_match(opening, script, 0, &match) || !g_match_info_fetch_pos(match, 0, NULL, &end))
		return g_strdup(path);
	export_state->has_version = true;
	if (*lead && g_regex_match_simple("\\b(INPUT|GROUP)\\b", script, G_REGEX_RAW, 0))
		export_state->folder = g_path_get_dirname(path);

	char *names = g_strdelimit(strchr(list, '{') + 1, "\n}", ' ');
	*strrchr(names, ';') = '\0';
	bool starts_with_local = g_match_info_get_match_count(match) > 2;
	g_autofree char *label = g_match_info_fetch(match, 1);
	g_autofree char *text = g_strdup_printf("%.*s%s%s%s", end, script,
	                                        starts_with_local && !*label ? " global:" : "", names, script + end);
	g_autofree char *copy = file_temporary("version-script");
	return file_write(copy, text, -1, NULL) ? g_steal_pointer(&copy) : g_strdup(path);
}

static char *keep_in_version_script(struct export_state *export_state, const char *path)
{
	return add_to_version(export_state, path, "");
}

/* The linker takes any input that is neither an object nor an archive for a script. */
static char *keep_in_linker_script(struct export_state *export_state, const char *path)
{
	char start[5] = "";
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
	if (!file)
		return g_strdup(path);
	bool is_script = fread(start, 4, 1, file) && !list_has("\177ELF !<ar !<th BC\300\336", start);
	fclose(file);
	return is_script ? add_to_version(export_state, path, VERSION_COMMAND) : g_strdup(path);
}

static const struct {
	const char *option;
	char *(*keep)(struct export_state *export_state, const char *value);
} hiding_options[] = {{"exclude-libs", keep_in_exclusion},
                      {"version-script", keep_in_version_script},
                      {"script", keep_in_linker_script}};

/* Returns what replaces one word for the linker, given the one before it. */
static char *rewrite(struct export_state *export_state, const char *before, const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(hiding_options); i++) {
		const char *option = hiding_options[i].option, *name = word + strspn(word, "-");
		if (*before == '-' && g_str_equal(before + strspn(before, "-"), option))
			return hiding_options[i].keep(export_state, word);
		if (*word == '-' && g_str_has_prefix(name, option) && name[strlen(option)] == '=') {
			g_autofree char *value = hiding_options[i].keep(export_state, name + strlen(option) + 1);
			return g_strdup_printf("--%s=%s", option, value);
		}
	}
	if (g_str_has_prefix(word, "-T") && word[2]) {
		g_autofree char *script = keep_in_linker_script(export_state, word + 2);
		return g_strconcat("-T", script, NULL);
	}
	return g_str_equal(before, "-o") ? g_strdup(word) : keep_in_linker_script(export_state, word);
}

void exports_add(const struct invocation *invocation, GPtrArray *words)
{
	g_autofree char *list =
		g_build_filename(invocation->toolchain.prefix, "share/tracecc/exported-symbols.list", NULL);
	g_autoptr(GString) archives = list_archives(words);
	struct export_state export_state = {list, archives};
	const char *before = "";
	for (guint i = 1; i < words->len; i++) {
		char *word = words->pdata[i];
		int skipped = g_str_has_prefix(word, "-Wl,") ? (int)strlen("-Wl,") : 0;
		if (g_str_equal(word, "-Xlinker") || (!skipped && command_kind_by_suffix(word)))
			continue;
		g_autofree char *changed = rewrite(&export_state, before, word + skipped);
		words->pdata[i] = g_strdup_printf("%.*s%s", skipped, word, changed);
		before = intern_text(word + skipped);
		g_free(word);
	}
	if (export_state.folder)
		list_add(words, "-L", export_state.folder, NULL);
	g_free(export_state.folder);
	g_autofree char *option = g_strconcat("--dynamic-list=", list, NULL);
	list_add_for_linker(words, option);
}
