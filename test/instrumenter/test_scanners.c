/* The scanners and the splicer on damaged, deep and long sources. FUZZ_ROUNDS in the environment makes a longer run. */
#include "instrumenter/rewrite/splice.h"
#include "test/harness/unit.h"

enum { ROUNDS = 300, MAX_CHANGES = 6, MAX_SPAN = 80, MANY = 5000 };

/* Returns the rewritten text, or NULL if the source is refused. */
static GString *rewrite(const char *name, const GString *text)
{
	enum source_language language = g_str_has_suffix(name, ".c")     ? LANGUAGE_C
	                                : g_str_has_suffix(name, ".cpp") ? LANGUAGE_CXX
	                                                                 : LANGUAGE_FORTRAN;
	g_autoptr(GPtrArray) none = list_new();
	struct source_kind kind = {language, true, true, true, .prefix_maps = none, .width = 72, .folders = none};
	kind.fixed_form = g_str_has_suffix(name, ".f");
	struct source_file *source = source_new(name, text->str, text->len, kind);
	g_autoptr(GError) error = NULL;
	bool scanned = splice_scan(source, &error);
	for (guint i = 0; i < source->routines->len; i++)
		((struct routine *)source->routines->pdata[i])->traced = true;
	GString *rewritten = scanned ? splice_rewrite(source, false, &error) : NULL;
	assert_true(!rewritten != !error);
	assert_true(!error || strchr(error->message, ':'));
	source_free(source);
	return rewritten;
}

static void damage(GString *text, uint64_t *seed)
{
	static const char *const pieces[] = {"{",
	                                     "}",
	                                     "(",
	                                     ")",
	                                     "{}",
	                                     "()",
	                                     ";",
	                                     ":",
	                                     "::",
	                                     "<",
	                                     ">",
	                                     "\"",
	                                     "'",
	                                     "\\",
	                                     "\n",
	                                     "\t",
	                                     "&\n",
	                                     "!",
	                                     "/*",
	                                     "R\"(",
	                                     "10 ",
	                                     " else ",
	                                     " case ",
	                                     " operator ",
	                                     " try ",
	                                     " do ",
	                                     " goto ",
	                                     "\nend\n",
	                                     "\ncontains\n",
	                                     "\n# 3 \"",
	                                     "\n#pragma omp ",
	                                     "\n!$omp ",
	                                     "\n#pragma omp section\n",
	                                     "\n!$omp section\n",
	                                     "\n#pragma omp parallel for if schedule(,) linear(()\n",
	                                     "\n!$omp end ",
	                                     "[[omp::sequence(",
	                                     "\n#pragma pomp inst end(cases)\n",
	                                     "\n     &"};
	size_t at = random_next(seed) % text->len, span = 1 + random_next(seed) % MAX_SPAN;
	span = MIN(span, text->len - at - 1);
	g_autofree char *copy = g_strndup(text->str + at, span);
	switch (random_next(seed) % 4) {
	case 0:
		g_string_erase(text, (gssize)at, (gssize)span);
		break;
	case 1:
		g_string_insert(text, (gssize)(random_next(seed) % text->len), copy);
		break;
	case 2:
		text->str[at] = (char)random_next(seed);
		break;
	default:
		g_string_insert(text, (gssize)at, pieces[random_next(seed) % G_N_ELEMENTS(pieces)]);
	}
}

static unsigned count(const GString *text, const char *word)
{
	unsigned found = 0;
	for (const char *at = text->str, *end = at + text->len;
	     (at = memmem(at, (size_t)(end - at), word, strlen(word))); at++)
		found++;
	return found;
}

TEST(a_damaged_source_is_rewritten_in_balance_or_refused_with_a_place)
{
	long rounds = g_getenv("FUZZ_ROUNDS") ? strtol(g_getenv("FUZZ_ROUNDS"), NULL, 10) : ROUNDS;
	g_autoptr(GDir) cases = g_dir_open(CASES, 0, NULL);
	unsigned accepted = 0;
	for (const char *name; (name = g_dir_read_name(cases));) {
		g_autofree char *path = g_build_filename(CASES, name, NULL), *content = NULL;
		assert_true(g_file_get_contents(path, &content, NULL, NULL));
		uint64_t seed = g_str_hash(name);
		for (long round = 0; round < rounds; round++) {
			g_autoptr(GString) text = g_string_new(content);
			for (uint64_t changes = 1 + random_next(&seed) % MAX_CHANGES; changes; changes--)
				damage(text, &seed);
			g_autoptr(GString) rewritten = rewrite(name, text);
			if (!rewritten)
				continue;
			accepted++;
			assert_int_equal(count(rewritten, "POMP2_Parallel_fork("),
			                 count(rewritten, "POMP2_Parallel_join("));
		}
	}
	assert_true(accepted > rounds);
}

static GString *repeat(const char *first, const char *piece, const char *last, unsigned times)
{
	GString *text = g_string_new(first);
	while (times--)
		g_string_append(text, piece);
	return g_string_append(text, last);
}

TEST(nesting_past_the_limit_is_refused)
{
	static const char *const sources[][4] = {
		{"a.c", "void f() {", "(", "}"},
		{"a.c", "void f() {\n", "#pragma omp task\n", ";}"},
		{"a.c", "void f() {\n#pragma omp task\n", "while (1) ", ";}"},
		{"a.f90", "", "!$omp task\n", "end"},
		{"a.f90", "", "do\n", "end"},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		g_autoptr(GString) text = repeat(sources[i][1], sources[i][2], sources[i][3], 20 * MANY);
		assert_null(rewrite(sources[i][0], text));
	}
}

TEST(a_long_function_is_no_deep_one)
{
	static const char *const sources[][4] = {
		{"a.c", "void f() { if (0) ;\n", "else if (x)\n#pragma omp parallel\n;\n", "}"},
		{"a.f90", "",
	         "!$pomp inst begin(a)\n!$omp parallel\n!$omp end parallel\nif (x) return\n!$pomp inst end(a)\n",
	         "end"},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		g_autoptr(GString) text = repeat(sources[i][1], sources[i][2], sources[i][3], MANY);
		g_autoptr(GString) rewritten = rewrite(sources[i][0], text);
		assert_non_null(rewritten);
		assert_int_equal(count(rewritten, "POMP2_Parallel_end(tracecc"), MANY);
	}
}

TEST(directives_of_openmp_6_are_not_mistaken)
{
	static const char *const sources[][3] = {
		{"a.c",
	         "#pragma omp begin declare_target\nvoid f() {\n#pragma omp critical\n;}\n"
	         "#pragma omp end declare_target\nvoid g() {\n#pragma omp barrier\n}",
	         "POMP2_Critical"},
		{"a.f90", "!$omp target_data map(x)\nx = 1\n!$omp end target_data\nend", "target _data"},
		{"a.f90", "!$omp taskgraph\nx = 1\n!$omp end taskgraph\nend", "POMP2_Task"},
		{"a.f90", "!$omp taskloop\ndo i = 1, 2\n!$omp task_iteration depend(in: x)\nend do\nend",
	         "task _iteration"},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		g_autoptr(GString) text = g_string_new(sources[i][1]), rewritten = rewrite(sources[i][0], text);
		assert_non_null(rewritten);
		assert_int_equal(count(rewritten, sources[i][2]), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_damaged_source_is_rewritten_in_balance_or_refused_with_a_place),
		cmocka_unit_test(nesting_past_the_limit_is_refused), cmocka_unit_test(a_long_function_is_no_deep_one),
		cmocka_unit_test(directives_of_openmp_6_are_not_mistaken)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
