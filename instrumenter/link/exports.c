#include "instrumenter/link/exports.h"

/* The archives that compilers add by themselves. */
#define IMPLICIT_ARCHIVES                                                                                          \
	"libgcc.a:libgcc_eh.a:libstdc++.a:libc++.a:libc++abi.a:libunwind.a:libgfortran.a:libquadmath.a:libgomp.a:" \
	"libomp.a:libatomic.a:libgcov.a:libc_nonshared.a"

#define COMMENTS "(?:\\s|/\\*.*?\\*/|#[^\\n]*\\n)*+"

struct export_state {
	const char *list; /* the file of our names */
	GString *archives;
	unsigned scripts;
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

/* Returns a copy of a version script with our names in its first version. The linker is left to report a bad script. */
static char *keep_in_script(struct export_state *export_state, const char *path)
{
	g_autofree char *script = NULL, *list = NULL;
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GRegex) opening = g_regex_new("^" COMMENTS "[^\\s{/#]*" COMMENTS "{(" COMMENTS
	                                        "global\\s*:)?(?=" COMMENTS "(local\\s*:)?)",
	                                        G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
	int end;
	if (export_state->scripts++ || !g_file_get_contents(export_state->list, &list, NULL, NULL) ||
	    !g_file_get_contents(path, &script, NULL, NULL) || !g_regex_match(opening, script, 0, &match) ||
	    !g_match_info_fetch_pos(match, 0, NULL, &end))
		return g_strdup(path);

	char *names = g_strdelimit(strchr(list, '{') + 1, "\n}", ' ');
	*strrchr(names, ';') = '\0';
	bool starts_with_local = g_match_info_get_match_count(match) > 2;
	g_autofree char *label = g_match_info_fetch(match, 1);
	g_autofree char *text = g_strdup_printf("%.*s%s%s%s", end, script,
	                                        starts_with_local && !*label ? " global:" : "", names, script + end);
	g_autofree char *copy = file_temporary("version-script");
	return file_write(copy, text, -1, NULL) ? g_steal_pointer(&copy) : g_strdup(path);
}

static const struct {
	const char *option;
	char *(*keep)(struct export_state *export_state, const char *value);
} hiding_options[] = {{"exclude-libs", keep_in_exclusion}, {"version-script", keep_in_script}};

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
	return g_strdup(word);
}

void exports_add(const struct invocation *invocation, GPtrArray *words)
{
	g_autofree char *list =
		g_build_filename(invocation->toolchain.prefix, "share/tracecc/exported-symbols.list", NULL);
	g_autoptr(GString) archives = list_archives(words);
	struct export_state export_state = {list, archives, 0};
	g_autofree char *before = g_strdup("");
	for (guint i = 1; i < words->len; i++) {
		char *word = words->pdata[i];
		bool is_list = g_str_has_prefix(word, "-Wl,");
		if (!is_list && !g_str_equal(words->pdata[i - 1], "-Xlinker"))
			continue;
		g_auto(GStrv) parts = g_strsplit(word, ",", is_list ? -1 : 1);
		for (char **part = parts + is_list; *part; part++) {
			char *changed = rewrite(&export_state, before, *part);
			g_free(before);
			before = *part;
			*part = changed;
		}
		words->pdata[i] = g_strjoinv(",", parts);
		g_free(word);
	}
	list_add(words, "-Xlinker", NULL);
	g_ptr_array_add(words, g_strconcat("--dynamic-list=", list, NULL));
}
