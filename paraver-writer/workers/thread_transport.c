#include "paraver-writer/workers/thread_transport.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

enum { YIELDS_BEFORE_SLEEP = 2000, REDUCED_AT_ONCE = 512, BYTES_PER_WORKER = 1 << 20, USEFUL_WORKERS = 16 };

struct worker_thread {
	struct transport transport;
	struct worker_team *team;
	pthread_t thread;
	const void *shown; /* what the others may read between two barriers */
	size_t shown_count;
};

struct worker_team {
	struct worker_thread members[THREAD_TRANSPORT_MOST];
	void (*work)(struct transport *transport, void *context);
	void *context;
	pthread_mutex_t lock;
	pthread_cond_t passed;
	int size, arrived;
	_Atomic unsigned generation;
};

/* Most waits are far shorter than a sleep and its wake-up. */
static void barrier(struct worker_team *team)
{
	pthread_mutex_lock(&team->lock);
	unsigned generation = team->generation;
	if (++team->arrived == team->size) {
		team->arrived = 0;
		team->generation++;
		pthread_cond_broadcast(&team->passed);
	}
	pthread_mutex_unlock(&team->lock);

	for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
		if (team->generation != generation)
			return;
		sched_yield();
	}
	pthread_mutex_lock(&team->lock);
	while (team->generation == generation)
		pthread_cond_wait(&team->passed, &team->lock);
	pthread_mutex_unlock(&team->lock);
}

static struct worker_team *show(struct transport *transport, const void *data, size_t count)
{
	struct worker_thread *member = (struct worker_thread *)transport;
	member->shown = data;
	member->shown_count = count;
	barrier(member->team);
	return member->team;
}

static uint64_t combine(uint64_t a, uint64_t b, enum reduction how)
{
	return how == REDUCE_SUM ? a + b : (a < b) == (how == REDUCE_MIN) ? a : b;
}

static void reduce(struct transport *transport, uint64_t *values, size_t count, enum reduction how)
{
	for (size_t done = 0; done < count; done += REDUCED_AT_ONCE) {
		uint64_t mine[REDUCED_AT_ONCE];
		size_t part = count - done < REDUCED_AT_ONCE ? count - done : REDUCED_AT_ONCE;
		memcpy(mine, values + done, part * sizeof *mine);
		struct worker_team *team = show(transport, mine, part);
		for (int peer = 0; peer < transport->size; peer++) {
			const uint64_t *theirs = team->members[peer].shown;
			for (size_t i = 0; i < part && peer != transport->rank; i++)
				values[done + i] = combine(values[done + i], theirs[i], how);
		}
		barrier(team);
	}
}

static void broadcast(struct transport *transport, void *data, size_t bytes)
{
	struct worker_team *team = show(transport, data, bytes);
	if (transport->rank && bytes)
		memcpy(data, team->members[0].shown, bytes);
	barrier(team);
}

static void transpose(struct transport *transport, const uint64_t *out, uint64_t *in)
{
	struct worker_team *team = show(transport, out, 0);
	for (int peer = 0; peer < transport->size; peer++)
		in[peer] = ((const uint64_t *)team->members[peer].shown)[transport->rank];
	barrier(team);
}

static void exchange(struct transport *transport, const struct parcel *out, size_t out_count, const struct parcel *in,
                     size_t in_count)
{
	struct worker_team *team = show(transport, out, out_count);
	for (size_t i = 0; i < in_count; i++) {
		const struct worker_thread *peer = &team->members[in[i].peer];
		const struct parcel *sent = peer->shown;
		for (size_t j = 0; j < peer->shown_count; j++)
			if (sent[j].peer == transport->rank && in[i].bytes)
				memcpy(in[i].data, sent[j].data, in[i].bytes);
	}
	barrier(team);
}

static void *run_member(void *argument)
{
	struct worker_thread *member = argument;
	struct worker_team *team = member->team;
	barrier(team); /* blocks on the lock until the team's size is final */
	member->transport =
		(struct transport){(int)(member - team->members), team->size, reduce, broadcast, transpose, exchange};
	team->work(&member->transport, team->context);
	return NULL;
}

void thread_transport_run(int workers, void (*work)(struct transport *transport, void *context), void *context)
{
	struct worker_team team = {.work = work,
	                           .context = context,
	                           .lock = PTHREAD_MUTEX_INITIALIZER,
	                           .passed = PTHREAD_COND_INITIALIZER,
	                           .size = 1};
	for (int i = 0; i < THREAD_TRANSPORT_MOST; i++)
		team.members[i].team = &team;

	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_mutex_lock(&team.lock);
	while (team.size < workers && team.size < THREAD_TRANSPORT_MOST &&
	       pthread_create(&team.members[team.size].thread, NULL, run_member, &team.members[team.size]) == 0)
		team.size++;
	pthread_mutex_unlock(&team.lock);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	run_member(&team.members[0]);
	for (int i = 1; i < team.size; i++)
		pthread_join(team.members[i].thread, NULL);
}

int thread_transport_workers(uint64_t bytes)
{
	cpu_set_t cpus;
	int workers = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : USEFUL_WORKERS;
	if (workers > USEFUL_WORKERS)
		workers = USEFUL_WORKERS;
	return bytes / BYTES_PER_WORKER < (uint64_t)workers ? (int)(bytes / BYTES_PER_WORKER) + 1 : workers;
}
