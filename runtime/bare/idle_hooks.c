/* idle_hooks.c: hooks that do nothing, for a program that lacks what the runtime needs of the C library. */

/* The linker prints this section of a file that it takes from an archive. */
__attribute__((section(".gnu.warning"), used)) static const char warning[] =
	"tracecc: the program does not start the C library, so it is not traced";

static void ignore(void)
{
}

#define IDLE(name) __attribute__((weak, alias("ignore"))) void name(void)

IDLE(POMP2_Begin);
IDLE(POMP2_End);
IDLE(POMP2_Init);
IDLE(POMP2_Finalize);
IDLE(POMP2_On);
IDLE(POMP2_Off);
IDLE(tracecc_function_enter);
IDLE(tracecc_function_exit);
IDLE(tracecc_begin);
IDLE(tracecc_begin_at);
IDLE(tracecc_end);
IDLE(tracecc_end_numbered);
IDLE(tracecc_event);
IDLE(tracecc_events);
IDLE(tracecc_label_type);
IDLE(tracecc_label_value);
IDLE(tracecc_call_path);
IDLE(tracecc_pause);
IDLE(tracecc_resume);
