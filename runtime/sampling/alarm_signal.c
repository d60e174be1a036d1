#include "runtime/sampling/alarm_signal.h"

typedef void full_handler(int number, siginfo_t *signal, void *context);

static alarm_handler *own_handler;
static full_handler *_Atomic glibc_handler;
static struct signal_action own_action;

static void dispatch(int number, siginfo_t *signal, void *context)
{
	if (signal->si_code != SI_TKILL)
		own_handler(signal, context);
	else if (glibc_handler)
		glibc_handler(number, signal, context);
}

/* Only glibc can name its code for returning from a handler, which debuggers and unwinders know. It adds that code to
 * any action that it sets. */
static struct signal_action action_of_glibc(void)
{
	struct signal_action programs = signals_exchange_action(SIGURG, NULL);
	sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	return signals_exchange_action(SIGURG, &programs);
}

void alarm_signal_handle(alarm_handler *handler)
{
	own_handler = handler;
	own_action = action_of_glibc();
	own_action.handler = (void (*)(int))(void (*)(void))dispatch;
	own_action.flags |= SA_SIGINFO | SA_RESTART | SA_ONSTACK;
	own_action.blocked = UINT64_MAX;
	alarm_signal_retake();
}

bool alarm_signal_retake(void)
{
	void (*current)(int) = signals_exchange_action(ALARM_SIGNAL, NULL).handler;
	if (current == own_action.handler)
		return false;
	if (current != SIG_DFL && current != SIG_IGN)
		glibc_handler = (full_handler *)(void (*)(void))current;
	signals_exchange_action(ALARM_SIGNAL, &own_action);
	return true;
}
