#include "runtime/mpi/common/world.h"

#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"

struct mpi_world world = {.lock = PTHREAD_MUTEX_INITIALIZER};

void world_warn(const char *text)
{
	say_once(text, "%s.", text);
	world_note(text);
}

void world_note(const char *text)
{
	struct thread *thread = thread_acquire();
	if (thread) {
		definition_note("%s", text);
		thread_release(thread);
	}
}

void world_out_of_memory(void)
{
	say_once("mpi-memory",
	         "no memory is left to follow MPI's requests; recording stopped and the program goes on.");
	process_end_recording(0);
}
