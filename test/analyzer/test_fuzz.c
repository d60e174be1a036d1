/* Runs every subcommand on damaged copies of a small trace. Under the sanitizers this finds faults of memory; always, it
 * finds crashes, hangs, and output that is not text. FUZZ_SEED and FUZZ_ROUNDS give a longer run. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "analyzer/commands/command.h"

static const char prv[] =
	"#Paraver (01/02/2027 at 10:00):1000_ns:2(3,1):1:2(3:1,1:2),1\nc:1:1:2:1:2\n# tracecc: event cost 9 ns\n"
	"1:1:1:1:1:0:100:1\n2:1:1:1:1:0:40000001:1:60000019:3:60000119:3\n1:4:1:2:1:0:50:1\n2:4:1:2:1:0:60000019:3\n"
	"1:4:1:2:1:50:300:3\n2:4:1:2:1:50:50000001:2:42000050:70:42000059:90:80000001:3\n"
	"1:1:1:1:1:100:200:4\n2:1:1:1:1:100:50000001:1\n3:1:1:1:1:100:200:4:1:2:1:50:300:4096:7\n"
	"2:1:1:1:1:200:50000001:0:60000001:3:60000018:3:60000118:3\n1:1:1:1:1:200:500:1\n"
	"1:2:1:1:2:210:300:1\n2:2:1:1:2:210:60000018:3:60000118:3:60000023:3\n"
	"2:2:1:1:2:300:60000023:0:60000007:3\n2:4:1:2:1:300:50000001:0\n1:4:1:2:1:300:400:1\n"
	"1:3:1:1:3:320:380:1\n2:3:1:1:3:320:64100000:15:64200000:3\n2:2:1:1:2:350:60000007:0:60000018:0\n"
	"2:3:1:1:3:380:64100000:20:64099999:64\n2:3:1:1:3:390:64100000:0\n"
	"1:4:1:2:1:400:900:13\n2:4:1:2:1:400:50000002:10:50100001:8:50100002:8:50100004:1\n"
	"2:1:1:1:1:500:60000018:0:60000001:0:40000003:1\n2:1:1:1:1:600:40000003:0:50000002:10:50100004:1\n"
	"1:1:1:1:1:600:900:13\n2:1:1:1:1:900:50000002:0:60000019:0:40000101:1:40000102:9:54000009:5\n"
	"2:4:1:2:1:900:50000002:0:60000019:0:50000003:32\n2:4:1:2:1:950:50000003:0:40000100:1\n2:1:1:1:1:1000:40000001:"
	"0\n";
static const char pcf[] =
	"STATES\n1 Running\n\nEVENT_TYPE\n0 60000019 User function\n0 60000018 Parallel\nVALUES\n0 End\n3 step\n"
	"EVENT_TYPE\n0 60000119 Line\n0 80000001 Caller\nVALUES\n3 12 (a.c) [12 (/a.c)]\n"
	"EVENT_TYPE\n0 40000101 Throttled function\nVALUES\n1 step\nEVENT_TYPE\n0 42000050 PAPI_TOT_INS [Instr]\n"
	"0 50100004 Communicator in MPI Global OP\n";
static const char row[] =
	"LEVEL NODE SIZE 2\na\nb\n\nLEVEL THREAD SIZE 4\nTHREAD 1.1.1\nOpenCL-D1.Q2\nOpenCL-D1.Q1\nTHREAD 1.2.1\n";

static const struct {
	int (*run)(const struct subcommand *command, char **argv);
	const char *arguments;
} runs[] = {
	{check_main, "-o out"},
	{stats_main, "-o out"},
	{stats_main, "-o out --by mpi --format csv --to 700ns"},
	{stats_main, "-o out --by region --format json"},
	{stats_main, "-o out --histogram 42000050"},
	{stats_main, "-o out --matrix"},
	{profile_main, "-o out"},
	{profile_main, "-o out --suggest-filter"},
	{efficiency_main, "-o out"},
	{efficiency_main, "-o out --region step --format json"},
	{path_main, "-o out"},
	{path_main, "-o out --waits --format json --to 700ns"},
	{whatif_main, "-o out --balance step --speedup step=2 --latency 1us"},
	{whatif_main, "-o out --network ideal --whole"},
	{report_main, "-o out"},
	{export_main, "-o out"},
	{cut_main, "-o out.prv --region step"},
	{filter_main, "-o out.prv --tasks 1 --min-state 20ns"},
};

static void mutate(GString *text, GRand *random)
{
	static const char *const pieces[] = {":",
	                                     "\n",
	                                     "\r\n",
	                                     "0",
	                                     "-1",
	                                     "9007199254740992",
	                                     "18446744073709551615",
	                                     "4294967296",
	                                     "999",
	                                     ",",
	                                     "(",
	                                     ")",
	                                     " ",
	                                     "#",
	                                     "\xff",
	                                     "\033[2J",
	                                     "</script>",
	                                     "%s%n",
	                                     ":60000019:0",
	                                     ":50000002:8",
	                                     ":60000018:3",
	                                     "1.5"};
	gint at = g_rand_int_range(random, 0, (gint)text->len + 1),
	     length = g_rand_int_range(random, 0, MIN(80, (gint)text->len - at + 1));
	g_autofree char *part = g_strndup(text->str + at, (gsize)length);
	switch (g_rand_int_range(random, 0, 8)) {
	case 0:
		g_string_erase(text, at, length);
		break;
	case 1:
		g_string_insert(text, g_rand_int_range(random, 0, (gint)text->len + 1), part);
		break;
	case 2:
		g_string_insert_c(text, at, (char)g_rand_int(random));
		break;
	case 3:
	case 4:
		g_string_insert(text, at, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
		break;
	default:
		if (g_ascii_isdigit(text->str[at]))
			text->str[at] = (char)g_rand_int_range(random, '0', '5');
	}
}

static void write_damaged(const char *path, const char *original, GRand *random, bool compressed)
{
	g_autoptr(GString) text = g_string_new(original);
	for (int count = g_rand_int_range(random, 0, 7); count > 0; count--)
		mutate(text, random);
	gzFile file = gzopen(path, compressed ? "w" : "wT");
	gzfwrite(text->str, 1, text->len, file);
	gzclose(file);
	if (g_rand_int_range(random, 0, 10) == 0)
		assert_int_equal(
			truncate(path, g_rand_int_range(random, 0, (gint)text->len / (compressed ? 4 : 1) + 1)), 0);
}

static void assert_text(const char *path)
{
	g_autofree char *text = NULL;
	gsize size;
	if (!g_file_get_contents(path, &text, &size, NULL))
		return;
	assert_true(g_utf8_validate(text, (gssize)size, NULL));
	assert_null(strchr(text, '\033'));
	unlink(path);
}

static guint32 setting(const char *name, guint32 usual)
{
	const char *text = getenv(name);
	return text ? (guint32)strtoul(text, NULL, 10) : usual;
}

static void damaged_traces_are_survived(G_GNUC_UNUSED void **state)
{
	g_autofree char *folder = g_dir_make_tmp("tracecc-fuzz-XXXXXX", NULL);
	assert_int_equal(chdir(folder), 0);
	g_autoptr(GRand) random = g_rand_new_with_seed(setting("FUZZ_SEED", 1));
	FILE *real_output = stdout, *real_errors = stderr, *sink = fopen("/dev/null", "w");
	unsigned whole = 0, rounds = setting("FUZZ_ROUNDS", 250);

	for (unsigned round = 0; round < rounds; round++) {
		write_damaged("in.prv", prv, random, round % 8 == 0);
		write_damaged("in.pcf", pcf, random, false);
		write_damaged("in.row", row, random, false);
		for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
			g_autofree char *line = g_strconcat("name in.prv ", runs[i].arguments, NULL);
			g_auto(GStrv) words = g_strsplit(line, " ", 0);
			stdout = stderr = sink;
			int status = runs[i].run(&(struct subcommand){"name", NULL, "TRACE", ""}, words);
			stdout = real_output;
			stderr = real_errors;
			assert_in_range(status, EXIT_SUCCESS, EXIT_FAILURE);
			assert_text("out");
			whole += status == EXIT_SUCCESS;
		}
	}
	assert_in_range(whole, rounds, rounds * (G_N_ELEMENTS(runs) - 1));

	fclose(sink);
	for (const char *const *name =
	             (const char *[]){"in.prv", "in.pcf", "in.row", "out.prv", "out.pcf", "out.row", NULL};
	     *name; name++)
		unlink(*name);
	assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_traces_are_survived)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
