/* say.h: the runtime's messages, one line each on standard error. They keep errno and raise no signal. */
#ifndef RUNTIME_CORE_RUN_SAY_H
#define RUNTIME_CORE_RUN_SAY_H

#include <stdbool.h>

#include "runtime/core/api.h"

void say(const char *format, ...) CORE_API(say) PRINTF_LIKE(1);

/* Says only the job's first message on a topic, which is any text. Rank 0 writes its message at once. Another rank
 * holds its message until say_held, and writes it only if no lower rank has one on that topic. */
void say_once(const char *topic, const char *format, ...) CORE_API(say_once) PRINTF_LIKE(2);

/* Whether descriptor 2 is the file that it was at the first call, which must come before the program can change it.
 * Another file may hold the program's results, so nothing is written to it. */
bool say_can_be_heard(void);

struct transport;

/* Writes the messages that say_once held back. All ranks call it; with no transport, each writes all its own. */
void say_held(struct transport *transport);

#endif
