/* say.h: the runtime's messages, one line each on standard error. They keep errno and raise no signal. */
#ifndef RUNTIME_CORE_SAY_H
#define RUNTIME_CORE_SAY_H

#include "runtime/core/api.h"

void say(const char *format, ...) CORE_API(say) PRINTF_LIKE(1);

/* Says only the first message on a topic (a word) among the job's processes that share the spool folder. */
void say_once(const char *topic, const char *format, ...) CORE_API(say_once) PRINTF_LIKE(2);

#endif
