/* A function is worth seeing if it is likely to run long enough to hide its hooks: it loops, is large, or calls several
 * such functions. Any other is left exactly as it was, so that it is inlined and vectorised as before. */
#include "instrumenter/functions/functions.h"

enum {
	LARGE_STATEMENTS = 12,
	LARGE_BYTES = 600, /* for a function whose statements libclang has lost */
	SEVERAL_CALLS = 2,
};

struct facts {
	struct routine *routine;
	bool is_inline, worth_seeing;
	GPtrArray *callees; /* interned names */
	unsigned worthy_calls;
};

static void clear_facts(void *data)
{
	g_ptr_array_unref(((struct facts *)data)->callees);
}

static char *ask_libclang(const struct source *source, const struct driver *driver, GError **error)
{
	g_autofree char *program = g_build_filename(driver->toolchain.prefix, "libexec/tracecc/list-functions", NULL);
	g_autofree char *path = process_scratch("functions");
	if (!process_write(path, source->text->str, (gssize)source->text->len, error))
		return NULL;
	/* GCC's library is written for GCC, and the newest standard reads most of the older ones. */
	bool cxx = source->kind.language == LANGUAGE_CXX;
	const char *standard =
		command_find(&driver->command, "-std=c++2* -std=gnu++2*") ? "-std=gnu++2b" : "-std=gnu++17";
	g_autoptr(GPtrArray) words = words_new();
	words_add(words, program, path, "-w", "-ferror-limit=0", "-undef", "-x", cxx ? "c++" : "c",
	          cxx ? standard : NULL, NULL);
	char *answer = process_ask(words);
	if (!answer)
		problem_set(error, PROBLEM_FAILURE, "%s failed; is libclang installed?", program);
	return answer;
}

/* Returns the last routine that begins at or before a position, or NULL. */
static struct facts *facts_at(GArray *all, size_t position)
{
	guint low = 0, high = all->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (g_array_index(all, struct facts, middle).routine->position <= position)
			low = middle + 1;
		else
			high = middle;
	}
	struct facts *facts = low ? &g_array_index(all, struct facts, low - 1) : NULL;
	return facts && position <= facts->routine->body.end ? facts : NULL;
}

static void read_function(GArray *all, char *line, GPtrArray *callees)
{
	g_auto(GStrv) fields = g_strsplit(line, " ", 6);
	struct facts *facts = g_strv_length(fields) == 6 ? facts_at(all, strtoul(fields[1], NULL, 10)) : NULL;
	if (facts) {
		facts->is_inline = *fields[2] == '1';
		facts->routine->has_loop = *fields[3] == '1';
		facts->routine->statements = (unsigned)strtoul(fields[4], NULL, 10);
		facts->routine->is_doubtful = false;
		g_free(facts->routine->name);
		facts->routine->name = g_strdup(fields[5]);
		g_ptr_array_extend(facts->callees, callees, NULL, NULL);
	}
	g_ptr_array_set_size(callees, 0);
}

/* Statements vanish from libclang's tree around an error, so then the scanner's rough view counts too. */
static void distrust(struct routine *routine)
{
	routine->has_loop |= routine->has_loop_keyword;
	if (routine->body.end - routine->body.begin >= LARGE_BYTES)
		routine->statements = MAX(routine->statements, LARGE_STATEMENTS);
}

static void read_answer(GArray *all, const char *answer)
{
	g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
	g_autoptr(GPtrArray) callees = g_ptr_array_new();
	for (guint i = 0; i < all->len; i++)
		distrust(g_array_index(all, struct facts, i).routine);
	for (char **line = lines; *line; line++) {
		const struct facts *facts = NULL;
		if (g_str_has_prefix(*line, "calls "))
			g_ptr_array_add(callees, (void *)g_intern_string(*line + strlen("calls ")));
		else if (g_str_has_prefix(*line, "function "))
			read_function(all, *line, callees);
		else if (g_str_has_prefix(*line, "error ") &&
		         (facts = facts_at(all, strtoul(*line + strlen("error "), NULL, 10))))
			distrust(facts->routine);
	}
}

static bool is_worth_seeing_itself(const struct facts *facts)
{
	const struct routine *routine = facts->routine;
	return routine->has_loop || routine->has_construct || routine->is_main || g_str_equal(routine->name, "main") ||
	       (routine->statements >= LARGE_STATEMENTS && !facts->is_inline);
}

static const char *call_name(const struct source *source, const struct routine *routine)
{
	return source->kind.language == LANGUAGE_FORTRAN ? routine->short_name : g_intern_string(routine->name);
}

static void find_worth(const struct source *source, GArray *all)
{
	g_autoptr(GHashTable) callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) worthy = g_ptr_array_new();
	for (struct facts *facts = (struct facts *)all->data; facts < (struct facts *)all->data + all->len; facts++) {
		for (guint i = 0; i < facts->callees->len; i++)
			multimap_add(callers, facts->callees->pdata[i], facts);
		if ((facts->worth_seeing = is_worth_seeing_itself(facts)))
			g_ptr_array_add(worthy, facts);
	}
	for (guint i = 0; i < worthy->len; i++) {
		const char *name = call_name(source, ((struct facts *)worthy->pdata[i])->routine);
		const GPtrArray *calls = g_hash_table_lookup(callers, name);
		for (guint j = 0; calls && j < calls->len; j++) {
			struct facts *caller = calls->pdata[j];
			if (++caller->worthy_calls == SEVERAL_CALLS && !caller->worth_seeing) {
				caller->worth_seeing = true;
				g_ptr_array_add(worthy, caller);
			}
		}
		g_hash_table_remove(callers, name);
	}
}

static GArray *gather_facts(const struct source *source)
{
	GArray *all = g_array_new(false, false, sizeof(struct facts));
	g_array_set_clear_func(all, clear_facts);
	for (guint i = 0; i < source->routines->len; i++) {
		struct routine *routine = source->routines->pdata[i];
		if (routine->restricted || routine->hookless || routine->device ||
		    source_is_system(source, routine->position))
			continue;
		struct facts facts = {routine, .callees = g_ptr_array_copy(routine->callees, NULL, NULL)};
		g_array_append_val(all, facts);
	}
	for (guint i = 0; i < source->sites->len; i++) {
		const struct site *site = source->sites->pdata[i];
		if (site->routine && site->directive && directive_has(site->directive, LEAF_PARALLEL))
			site->routine->has_construct = true;
	}
	return all;
}

/* The runtime may call such a function in the middle of an event. */
static bool replaces_libc(const char *name)
{
	return g_regex_match_simple("^((m|c|re)alloc|free|qsort|getenv|v?snprintf|mem(chr|cmp|cpy|move|pcpy|set)|"
	                            "str(n?(case)?cmp|n?cpy|n?len|r?chr|c?spn|str|pbrk|dup|to(l|ul|ull)))$",
	                            name, 0, 0);
}

bool functions_choose(struct source *source, const struct driver *driver, GError **error)
{
	const struct options *options = &driver->options;
	bool fortran = source->kind.language == LANGUAGE_FORTRAN;
	g_autoptr(GArray) all = gather_facts(source);
	if (!fortran && all->len) {
		g_autofree char *answer = ask_libclang(source, driver, error);
		if (!answer)
			return false;
		read_answer(all, answer);
	}
	find_worth(source, all);
	for (guint i = 0; i < all->len; i++) {
		const struct facts *facts = &g_array_index(all, struct facts, i);
		struct routine *routine = facts->routine;
		g_autofree char *file = g_strcompress(source_place(source, routine->position).file);
		routine->traced = !routine->is_doubtful && (fortran || !replaces_libc(routine->name)) &&
		                  filter_includes(options->filter, routine->name, fortran, file,
		                                  options->functions == FUNCTIONS_ALL || facts->worth_seeing);
		source->has_work |= routine->traced;
	}
	return true;
}
