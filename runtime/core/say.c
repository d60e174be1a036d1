#include "runtime/core/say.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "paraver-writer/hash.h"
#include "paraver-writer/transport.h"
#include "runtime/core/lock.h"
#include "runtime/core/state.h"

#define PREFIX "tracecc: "

enum { MOST_TOPICS = 32, LONGEST_LINE = 4096, LONGEST_HELD = 1024 };

/* No lock: messages come from under it. */
static struct topic {
	_Atomic uint64_t name;
	_Atomic bool ready;
	bool said, agreed;
	char text[LONGEST_HELD];
} topics[MOST_TOPICS];

/* The program may close this stream, and its descriptor may then be one of the program's own files. */
static FILE *errors;

__attribute__((constructor)) static void remember_stream(void)
{
	errors = stderr;
}

static void write_line(const char *line, size_t length)
{
	struct hold hold;
	sigset_t before, raised;
	hold_begin(&hold);
	sigpending(&before);
	if (write(errors ? fileno(errors) : STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG)) {
		int number = errno == EPIPE ? SIGPIPE : SIGXFSZ;
		sigemptyset(&raised);
		sigaddset(&raised, number);
		if (!sigismember(&before, number))
			sigtimedwait(&raised, NULL, &(struct timespec){0});
	}
	hold_end(&hold);
}

void say(const char *format, ...)
{
	char line[LONGEST_LINE] = PREFIX;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(line + strlen(PREFIX), sizeof line - strlen(PREFIX), format, arguments);
	va_end(arguments);

	size_t length = strlen(line);
	for (size_t i = 0; i < length; i++)
		if ((unsigned char)line[i] < ' ')
			line[i] = '?';
	line[length] = '\n';
	write_line(line, length + 1);
}

/* Returns the topic's place, and whether this call took it; NULL if all are taken. */
static struct topic *find_topic(uint64_t name, bool *is_new)
{
	for (struct topic *topic = topics; topic < topics + MOST_TOPICS; topic++) {
		uint64_t found = 0;
		if ((*is_new = atomic_compare_exchange_strong(&topic->name, &found, name)) || found == name)
			return topic;
	}
	return NULL;
}

void say_once(const char *topic_name, const char *format, ...)
{
	bool is_new;
	struct topic *topic = find_topic(hash_text(0, topic_name) >> 1 | 1, &is_new);
	if (!is_new)
		return;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(topic->text, sizeof topic->text, format, arguments);
	va_end(arguments);
	if ((topic->said = state.identity.rank == 0))
		say("%s", topic->text);
	topic->ready = true;
}

static struct topic *first_open_topic(void)
{
	for (struct topic *topic = topics; topic < topics + MOST_TOPICS; topic++)
		if (topic->ready && !topic->agreed)
			return topic;
	return NULL;
}

static void settle(struct topic *topic, bool speak)
{
	if (speak && !topic->said)
		say("rank %u: %s", state.identity.rank, topic->text);
	topic->agreed = true;
}

void say_held(struct transport *transport)
{
	for (struct topic *topic; !transport && (topic = first_open_topic());)
		settle(topic, true);

	while (transport) {
		struct topic *topic = first_open_topic();
		uint64_t speaker = (uint64_t)(topic ? transport->rank : transport->size);
		transport->reduce(transport, &speaker, 1, REDUCE_MIN);
		if (speaker == (uint64_t)transport->size)
			return;
		bool speaks = topic && speaker == (uint64_t)transport->rank, is_new;
		uint64_t name = speaks ? topic->name : 0;
		transport->reduce(transport, &name, 1, REDUCE_MAX);
		if ((topic = find_topic(name, &is_new)))
			settle(topic, speaks);
	}
}
