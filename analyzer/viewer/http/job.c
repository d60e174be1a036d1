#include "analyzer/viewer/http/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 20, MESSAGE_BYTES = 1 << 16 };

void job_unblock_signals(void)
{
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

G_GNUC_NORETURN static void run(struct viewer *viewer, const struct page_question *question, pid_t server, int output,
                                int errors)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	job_unblock_signals();
	FILE *file = fdopen(output, "w");
	if (getppid() != server || !file || dup2(errors, STDERR_FILENO) < 0)
		_exit(EXIT_FAILURE);
	viewer_answer(viewer, question, file);
	_exit(fflush(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool job_start(struct viewer_job *job, struct viewer *viewer, const struct page_question *question)
{
	/* Messages are read only at the end, so those that do not fit in their pipe are dropped. */
	int output[2] = {-1, -1}, errors[2] = {-1, -1};
	pid_t server = getpid(),
	      process = pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
	if (!process)
		run(viewer, question, server, output[1], errors[1]);

	int error = errno;
	const int needless[] = {output[1], errors[1], process < 0 ? output[0] : -1, process < 0 ? errors[0] : -1};
	for (size_t i = 0; i < G_N_ELEMENTS(needless); i++)
		if (needless[i] >= 0)
			close(needless[i]);
	*job = (struct viewer_job){process, output[0], .errors = errors[0]};
	errno = error;
	return process > 0;
}

/* The reason is the last line that the process has said. */
static void explain_failure(struct viewer_job *job, int status)
{
	g_autofree char *said = g_malloc0(MESSAGE_BYTES + 1);
	const char *reason =
		read(job->errors, said, MESSAGE_BYTES) > 0 ? g_strchomp(said) : "the answer was cut short.";
	reason = strrchr(reason, '\n') ? strrchr(reason, '\n') + 1 : reason;
	job->answer.count = 0;
	if (WIFSIGNALED(status))
		bytes_print(&trace_allocator, &job->answer, "The process that read the trace was ended: %s.\n",
		            g_strsignal(WTERMSIG(status)));
	else
		bytes_print(&trace_allocator, &job->answer, "%s\n", reason);
}

bool job_read(struct viewer_job *job)
{
	ARRAY_RESERVE(&trace_allocator, job->answer, job->answer.count + READ_BYTES);
	ssize_t count = read(job->output, job->answer.items + job->answer.count, READ_BYTES);
	job->answer.count += (size_t)MAX(count, 0);
	if (count > 0 || (count < 0 && errno == EINTR))
		return false;

	int status = 0;
	close(job->output);
	job->has_failed = TEMP_FAILURE_RETRY(waitpid(job->process, &status, 0)) < 0 || status != 0;
	if (job->has_failed)
		explain_failure(job, status);
	close(job->errors);
	return true;
}

void job_cancel(const struct viewer_job *job)
{
	kill(job->process, VIEWER_CANCEL);
}
