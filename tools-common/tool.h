/* tool.h: the messages of Tracecc's commands: each one line on standard error, after the command's name.
 * Control characters are replaced, since a message may quote a file's name or contents. */
#ifndef TOOLS_COMMON_TOOL_H
#define TOOLS_COMMON_TOOL_H

#include <stdlib.h>

#include "base/system/job_environment.h"

/* main sets it. */
extern const char *tool_name;

void tool_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For what every rank under mpirun would say alike. Not for errors: the first rank to fail may end the others. */
#define tool_say_on_first_rank(...) (job_environment_read().rank ? (void)0 : tool_say(__VA_ARGS__))

/* For a callback that is given a finished text. */
void tool_say_text(const char *text);

/* Says the message and exits. */
#define tool_exit(status, ...) (tool_say(__VA_ARGS__), exit(status))

#endif
