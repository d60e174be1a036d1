// interrupted.cpp: a timer's handler leaves a loop of traced calls, often from within a hook. usage: interrupted HOW
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/time.h>
#include <tracecc.h>

enum { ROUNDS = 30 };

static sigjmp_buf landing;
static const char *how;
static void (*unseen_jump)(sigjmp_buf, int);
static volatile sig_atomic_t has_returned;

static bool is(const char *name)
{
	return strcmp(how, name) == 0;
}

static void handle(int)
{
	tracecc_begin("handler");
	tracecc_end("handler");
	if (is("seen"))
		siglongjmp(landing, 1);
	if (is("unseen"))
		unseen_jump(landing, 1);
	if (is("throw"))
		throw 1;
	if (is("exit"))
		pthread_exit(nullptr);
	has_returned = true;
}

static void mask(int operation)
{
	sigset_t alarm;
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(operation, &alarm, nullptr);
}

static void *spin(void *)
{
	itimerval once = {{0, 0}, {0, 20}};
	tracecc_begin("round");
	has_returned = false;
	mask(SIG_UNBLOCK);
	setitimer(ITIMER_REAL, &once, nullptr);
	while (!has_returned) {
		tracecc_begin("step");
		tracecc_end("step");
	}
	return nullptr;
}

static void *(*volatile opaque_spin)(void *) = spin;

// Its events are deeper in the stack than the one that was interrupted.
__attribute__((noinline)) static void after()
{
	volatile char deep[20000];
	deep[0] = 0;
	if (!is("exit") && !is("seen"))
		tracecc_end("round");
	tracecc_begin("after");
	tracecc_end("after");
	deep[1] = deep[0];
}

int main(int, char **argv)
{
	how = argv[1];
	unseen_jump = reinterpret_cast<decltype(unseen_jump)>(dlsym(RTLD_DEFAULT, "siglongjmp"));
	signal(SIGALRM, handle);
	for (volatile int round = 0; round < ROUNDS; round = round + 1) {
		pthread_t thread;
		if (is("exit")) {
			mask(SIG_BLOCK);
			pthread_create(&thread, nullptr, spin, nullptr);
			pthread_join(thread, nullptr);
		} else if (!sigsetjmp(landing, 0)) {
			try {
				opaque_spin(nullptr);
			} catch (int) {
			}
		}
		after();
	}
}
