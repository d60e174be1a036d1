#include "tools-common/temporary.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

static GSList *volatile temporaries;
static pid_t owner; /* a forked child leaves its parent's files alone */

static void remove_unfinished(void)
{
	for (const GSList *temporary = temporaries; temporary && getpid() == owner; temporary = temporary->next)
		if (unlink(temporary->data) != 0)
			rmdir(temporary->data);
}

static void die_of(int number)
{
	remove_unfinished();
	raise(number);
}

void temporary_remove_at_exit(char *name)
{
	static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
	static GMutex mutex;
	g_mutex_lock(&mutex);
	for (size_t i = 0; !temporaries && i < G_N_ELEMENTS(signals); i++)
		if (signal(signals[i], SIG_IGN) != SIG_IGN)
			sigaction(signals[i], &(struct sigaction){.sa_handler = die_of, .sa_flags = (int)SA_RESETHAND},
			          NULL);
	if (!temporaries) {
		owner = getpid();
		atexit(remove_unfinished);
	}
	temporaries = g_slist_prepend(temporaries, name);
	g_mutex_unlock(&mutex);
}

int temporary_create(const char *start, mode_t mode, const char **name)
{
	g_autofree char *path = g_strconcat(start, ".XXXXXX", NULL);
	int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, (int)mode);
	*name = descriptor < 0 ? NULL : path;
	if (descriptor >= 0)
		temporary_remove_at_exit(g_steal_pointer(&path));
	return descriptor;
}
