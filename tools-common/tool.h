/* tool.h: the messages of Tracecc's commands: each one line on standard error, after the command's name.
 * Control characters are replaced, since a message may quote a file's name or contents. */
#ifndef TOOLS_COMMON_TOOL_H
#define TOOLS_COMMON_TOOL_H

/* main sets it. */
extern const char *tool_name;

void tool_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For what every rank under mpirun would say alike. Not for errors: the first rank to fail may end the others. */
void tool_say_on_first_rank(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a callback that is given a finished text. */
void tool_say_text(const char *text);

/* Says the message and exits. */
_Noreturn void tool_exit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
