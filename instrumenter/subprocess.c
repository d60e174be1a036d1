#include "instrumenter/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127, SIGNALLED = 128 };

static bool print_commands;
static volatile sig_atomic_t interruption, child;

static void print_command(const GPtrArray *words)
{
	g_autoptr(GString) line = g_string_new(NULL);
	POINTERS_FOR_EACH (const char, word, words) {
		bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_")];
		g_autofree char *shown = plain ? g_strdup(word) : g_shell_quote(word);
		g_string_append_printf(line, "%s%s", line->len ? " " : "", shown);
	}
	tool_say("%s", line->str);
}

static void pass_signal_on(int number)
{
	interruption = number;
	if (child)
		kill(child, number);
}

void subprocess_start(bool verbose)
{
	print_commands = verbose;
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

/* For a command line that is too long for the system: the words from the first option on go into an @file. */
static int spawn_with_response_file(pid_t *pid, const GPtrArray *words, struct redirection redirection)
{
	g_autoptr(GPtrArray) shorter = list_new();
	g_autoptr(GString) content = g_string_new(NULL);
	POINTERS_FOR_EACH (const char, word, words) {
		if (!shorter->len || (!content->len && *word != '-')) {
			list_add(shorter, word, NULL);
			continue;
		}
		g_string_append_c(content, '"');
		for (; *word; word++)
			g_string_append_printf(content, strchr("\"\\", *word) ? "\\%c" : "%c", *word);
		g_string_append(content, "\"\n");
	}
	g_autofree char *path = file_temporary("arguments");
	if (!file_write(path, content->str, -1, NULL))
		return E2BIG;
	g_ptr_array_add(shorter, g_strconcat("@", path, NULL));
	return spawn(pid, (char **)shorter->pdata, redirection);
}

int subprocess_run(const GPtrArray *words, struct redirection redirection, GError **error)
{
	if (print_commands)
		print_command(words);
	pid_t pid = 0;
	int status = 0, failure = spawn(&pid, (char **)words->pdata, redirection);
	if (failure == E2BIG)
		failure = spawn_with_response_file(&pid, words, redirection);
	if (failure) {
		error_set(error, 0, "cannot run %s: %s", (char *)words->pdata[0], strerror(failure));
		return NOT_STARTED;
	}
	child = pid;
	if (interruption)
		kill(pid, interruption);
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	child = 0;
	if (interruption)
		subprocess_finish();
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

int subprocess_run_aloud(const GPtrArray *words, struct redirection redirection)
{
	g_autoptr(GError) error = NULL;
	int status = subprocess_run(words, redirection, &error);
	if (error)
		tool_say("%s", error->message);
	return status;
}

char *subprocess_output(GPtrArray *words)
{
	g_autofree char *path = file_temporary("answer");
	int status = subprocess_run(words, (struct redirection){"/dev/null", path, "/dev/null"}, NULL);
	g_ptr_array_unref(words);
	char *answer = status == 0 ? file_read(path) : NULL;
	return answer ? g_strstrip(answer) : NULL;
}

void subprocess_finish(void)
{
	file_remove_temporary();
	if (interruption) {
		signal(interruption, SIG_DFL);
		raise(interruption);
	}
}
