#include "instrumenter/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127, SIGNALLED = 128 };

static bool print_commands;
static char *scratch_folder;
static volatile sig_atomic_t interruption, child;

GPtrArray *words_new(void)
{
	return g_ptr_array_new_null_terminated(16, g_free, true);
}

void words_add(GPtrArray *words, ...)
{
	va_list more;
	va_start(more, words);
	for (const char *word; (word = va_arg(more, const char *));)
		g_ptr_array_add(words, g_strdup(word));
	va_end(more);
}

void words_add_all(GPtrArray *words, const GPtrArray *more)
{
	for (guint i = 0; i < more->len; i++)
		words_add(words, more->pdata[i], NULL);
}

void process_set_verbose(bool verbose)
{
	print_commands = verbose;
}

static void print_command(const GPtrArray *words)
{
	g_autoptr(GString) line = g_string_new(NULL);
	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];
		bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_")];
		g_autofree char *shown = plain ? g_strdup(word) : g_shell_quote(word);
		g_string_append_printf(line, "%s%s", i ? " " : "", shown);
	}
	problem_say("%s", line->str);
}

static void pass_signal_on(int number)
{
	interruption = number;
	if (child)
		kill(child, number);
}

static void catch_signals(void)
{
	static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		struct sigaction before;
		sigaction(numbers[i], NULL, &before);
		if (before.sa_handler == SIG_DFL)
			sigaction(numbers[i], &(struct sigaction){.sa_handler = pass_signal_on}, NULL);
	}
}

static int spawn(pid_t *pid, char **words, struct redirection redirection)
{
	const int created = O_WRONLY | O_CREAT | O_TRUNC;
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	if (redirection.input)
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, redirection.input, O_RDONLY, 0);
	if (redirection.output)
		posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, redirection.output, created, 0600);
	if (redirection.errors)
		posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, redirection.errors, created, 0600);
	int failure = posix_spawnp(pid, words[0], &actions, NULL, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

/* For more arguments than the system takes: all from the first option on go into an @file. */
static int spawn_with_response_file(pid_t *pid, const GPtrArray *words, struct redirection redirection)
{
	g_autoptr(GPtrArray) shorter = words_new();
	g_autoptr(GString) content = g_string_new(NULL);
	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];
		if (i == 0 || (!content->len && *word != '-')) {
			words_add(shorter, word, NULL);
			continue;
		}
		g_string_append_c(content, '"');
		for (; *word; word++)
			g_string_append_printf(content, strchr("\"\\", *word) ? "\\%c" : "%c", *word);
		g_string_append(content, "\"\n");
	}
	g_autofree char *path = process_scratch("arguments");
	g_autoptr(GError) error = NULL;
	if (!process_write(path, content->str, -1, &error))
		return E2BIG;
	g_ptr_array_add(shorter, g_strconcat("@", path, NULL));
	return spawn(pid, (char **)shorter->pdata, redirection);
}

int process_run(const GPtrArray *words, struct redirection redirection, GError **error)
{
	if (print_commands)
		print_command(words);
	catch_signals();
	pid_t pid = 0;
	int status = 0, failure = spawn(&pid, (char **)words->pdata, redirection);
	if (failure == E2BIG)
		failure = spawn_with_response_file(&pid, words, redirection);
	if (failure) {
		problem_set(error, PROBLEM_FAILURE, "cannot run %s: %s", (char *)words->pdata[0], strerror(failure));
		return NOT_STARTED;
	}
	child = pid;
	if (interruption)
		kill(pid, interruption);
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	child = 0;
	if (interruption)
		process_finish();
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

int process_run_aloud(const GPtrArray *words, struct redirection redirection)
{
	g_autoptr(GError) error = NULL;
	int status = process_run(words, redirection, &error);
	if (error)
		problem_say("%s", error->message);
	return status;
}

char *process_ask(const GPtrArray *words)
{
	g_autofree char *path = process_scratch("answer");
	g_autoptr(GError) error = NULL;
	char *answer = NULL;
	if (process_run(words, (struct redirection){"/dev/null", path, "/dev/null"}, &error) == 0 &&
	    g_file_get_contents(path, &answer, NULL, NULL))
		g_strstrip(answer);
	return answer;
}

char *process_scratch(const char *name)
{
	/* Like the compiler, pass over a TMPDIR that cannot be used. */
	const char *parents[] = {g_get_tmp_dir(), P_tmpdir, "."};
	for (size_t i = 0; !scratch_folder && i < G_N_ELEMENTS(parents); i++) {
		catch_signals();
		g_autofree char *pattern = g_build_filename(parents[i], "tracecc-XXXXXX", NULL);
		scratch_folder = g_strdup(g_mkdtemp(pattern));
	}
	if (!scratch_folder) {
		problem_say("cannot make a temporary folder: %s; set TMPDIR to a writable one", strerror(errno));
		exit(EXIT_FAILURE);
	}
	return g_build_filename(scratch_folder, name, NULL);
}

bool process_write(const char *path, const char *content, gssize size, GError **error)
{
	g_autoptr(GError) cause = NULL;
	remove(path); /* GLib 2.74 does not truncate */
	return g_file_set_contents_full(path, content, size, G_FILE_SET_CONTENTS_NONE, 0666, &cause) ||
	       problem_set(error, PROBLEM_FAILURE, "%s", cause->message);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	remove(path);
	return 0;
}

void process_finish(void)
{
	if (scratch_folder)
		nftw(scratch_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	g_clear_pointer(&scratch_folder, g_free);
	if (interruption) {
		signal(interruption, SIG_DFL);
		raise(interruption);
	}
}
