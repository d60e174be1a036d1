#include "runtime/core/run/say.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/ranks.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/system/signals.h"

#define PREFIX "tracecc: "

enum { MOST_TOPICS = 1024, LONGEST_LINE = 4096, LONGEST_HELD = 1024 };

/* Lock-free, since callers may hold the lock. The first entry is reserved for the topic "stopped". */
static struct say_topic {
	_Atomic uint64_t name;
	_Atomic bool ready;
	bool said, agreed;
} topics[MOST_TOPICS];
static char texts[MOST_TOPICS][LONGEST_HELD];

bool say_can_be_heard(void)
{
	static struct stat first;
	static bool is_known;
	struct stat now = {0};
	SYSTEM_CALL(SYS_fstat, STDERR_FILENO, &now);
	if (!is_known)
		first = now;
	is_known = true;
	return now.st_mode && now.st_dev == first.st_dev && now.st_ino == first.st_ino;
}

static void write_line(const char *line, size_t length)
{
	HOLD(NULL);
	uint64_t before = signals_pending();
	if (say_can_be_heard() && write(STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG))
		signals_take(SIGNAL_BIT(errno == EPIPE ? SIGPIPE : SIGXFSZ) & ~before, 0);
}

struct say_message {
	const char *format;
	va_list arguments;
	char *kept; /* if not NULL, the text goes here and is not said */
};

static void deliver(void *context)
{
	struct say_message *message = context;
	char line[LONGEST_LINE] = PREFIX;
	if (message->kept) {
		vsnprintf(message->kept, LONGEST_HELD, message->format, message->arguments);
		return;
	}
	vsnprintf(line + strlen(PREFIX), sizeof line - strlen(PREFIX), message->format, message->arguments);
	size_t length = strlen(line);
	for (size_t i = 0; i < length; i++)
		if ((unsigned char)line[i] < ' ')
			line[i] = '?';
	line[length] = '\n';
	write_line(line, length + 1);
}

void say(const char *format, ...)
{
	struct say_message message = {.format = format};
	va_start(message.arguments, format);
	own_stack_run(deliver, &message);
	va_end(message.arguments);
}

static uint64_t name_of(const char *topic)
{
	return hash_text(0, topic) >> 1 | 1;
}

/* Returns the topic's entry, and whether this call added it; NULL if the table is full. */
static struct say_topic *find_topic(uint64_t name, bool *is_new)
{
	for (struct say_topic *topic = topics + (name != name_of("stopped")); topic < topics + MOST_TOPICS; topic++) {
		uint64_t found = 0;
		if ((*is_new = atomic_compare_exchange_strong(&topic->name, &found, name)) || found == name)
			return topic;
	}
	return NULL;
}

void say_once(const char *topic_name, const char *format, ...)
{
	static _Atomic bool has_overflowed;
	bool is_new;
	struct say_topic *topic = find_topic(name_of(topic_name), &is_new);
	if (!topic && !atomic_exchange(&has_overflowed, true))
		say("there are over %d different warnings, and no more are shown.", MOST_TOPICS - 1);
	if (!topic || !is_new)
		return;
	struct say_message message = {.format = format, .kept = texts[topic - topics]};
	va_start(message.arguments, format);
	own_stack_run(deliver, &message);
	va_end(message.arguments);
	if ((topic->said = this_process.id.rank == 0))
		say("%s", message.kept);
	topic->ready = true;
}

static struct say_topic *first_open_topic(void)
{
	for (struct say_topic *topic = topics; topic < topics + MOST_TOPICS; topic++)
		if (topic->ready && !topic->agreed)
			return topic;
	return NULL;
}

static void settle(struct say_topic *topic, bool speak)
{
	if (speak && !topic->said)
		say("rank %u: %s", this_process.id.rank, texts[topic - topics]);
	topic->agreed = true;
}

void say_held(struct transport *transport)
{
	for (struct say_topic *topic; !transport && (topic = first_open_topic());)
		settle(topic, true);

	while (transport) {
		struct say_topic *topic = first_open_topic();
		uint64_t speaker =
			ranks_reduce(transport, (uint64_t)(topic ? transport->rank : transport->size), REDUCE_MIN);
		if (speaker == (uint64_t)transport->size)
			return;
		bool speaks = topic && speaker == (uint64_t)transport->rank, is_new;
		if ((topic = find_topic(ranks_reduce(transport, speaks ? topic->name : 0, REDUCE_MAX), &is_new)))
			settle(topic, speaks);
	}
}
