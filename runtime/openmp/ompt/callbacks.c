#include "runtime/openmp/ompt/callbacks.h"

#include "base/array.h"
#include "runtime/core/system/pages.h"
#include "runtime/openmp/model/lock.h"
#include "runtime/openmp/model/task.h"
#include "runtime/openmp/model/team.h"
#include "runtime/openmp/ompt/side_words.h"

ompt_function *ompt_others[OMPT_EVENTS];
struct ompt_library ompt_library;

/* The last statement of a callback. */
#define PASS_ON(event, callback, ...)     \
	if (UNLIKELY(ompt_others[event])) \
	((__typeof__(callback) *)ompt_others[event])(__VA_ARGS__)

/* What a thread has begun, with the team, body, resume point or task that its end needs. */
enum scope_kind { SCOPE_FORK, SCOPE_MEMBER, SCOPE_WAIT, SCOPE_TASKLOOP, SCOPE_TASK };
struct ompt_scope {
	enum scope_kind kind;
	uint32_t body; /* of a task */
	int64_t value;
};

static THREAD_LOCAL struct {
	ARRAY(struct ompt_scope) scopes;
	int64_t creation;       /* the resume point of a task's creation that awaits its dependences */
	uint32_t taskloop_body; /* of the taskloop that is creating its tasks */
	uint32_t acquiring;     /* the ID of a lock's frame */
	bool leads_team;        /* of a league, whose first region is the library's own */
} self;

/* The word of a region that the library forks for its own helper threads. Any other's is its team, or 0. */
enum { HELPERS = 1 };

enum { IDENTIFIER_BITS = 37, OTHER_BITS = 64 - IDENTIFIER_BITS };

/* A task's word is 0 unless it is recorded here. */
union task_word {
	uint64_t bits;
	struct {
		uint32_t body : 24, is_untied : 1, has_begun : 1, is_running : 1;
		uint64_t identifier : IDENTIFIER_BITS; /* its sign too */
	};
};

_Static_assert(sizeof(union task_word) == sizeof(ompt_data), "a task has one word");

HOT_INLINE void push(enum scope_kind kind, int64_t value)
{
	struct ompt_scope *scope = ARRAY_ADD(&pages_allocator, self.scopes);
	if (scope)
		*scope = (struct ompt_scope){kind, 0, value};
}

HOT_INLINE struct ompt_scope *newest(enum scope_kind kind)
{
	struct ompt_scope *scope = self.scopes.count ? &self.scopes.items[self.scopes.count - 1] : NULL;
	return scope && scope->kind == kind ? scope : NULL;
}

/* 0 if the newest scope is of another kind: the library reports a worker's last ends only when it wakes again. */
HOT_INLINE int64_t pop(enum scope_kind kind)
{
	return newest(kind) ? self.scopes.items[--self.scopes.count].value : 0;
}

HOT_INLINE bool is_in_library(const void *address)
{
	return (uintptr_t)address - ompt_library.start < ompt_library.bytes;
}

/* The program's instruction before a return address, or NULL. */
HOT_INLINE const void *call_site(const void *return_address)
{
	return return_address && !is_in_library(return_address) ? (const char *)return_address - 1 : NULL;
}

HOT_INLINE bool is_current(const ompt_data *task)
{
	return newest(SCOPE_TASK) && newest(SCOPE_TASK)->value == (intptr_t)task;
}

HOT_INLINE void end_part(enum openmp_task_kind kind)
{
	uint32_t body = newest(SCOPE_TASK)->body;
	self.scopes.count--;
	openmp_task_end(body, kind);
}

/* If an untied task ends while the thread that ran its last part but one is still leaving it, only that thread is told. */
HOT_INLINE void end_unreported(const ompt_data *current)
{
	while (UNLIKELY(newest(SCOPE_TASK) && !is_current(current)))
		end_part(OPENMP_TASK_STAYS);
}

static void thread_end(ompt_data *thread)
{
	allocator_free(&pages_allocator, self.scopes.items);
	self.scopes = (__typeof__(self.scopes)){0};
	PASS_ON(OMPT_THREAD_END, thread_end, thread);
}

static void parallel_begin(ompt_data *task, const struct ompt_frame *frame, ompt_data *parallel, unsigned size,
                           int flags, const void *return_address)
{
	int64_t team = 0;
	if (UNLIKELY(is_in_library(return_address) && !thread_has_row()))
		team = HELPERS;
	else if (LIKELY(return_address || !self.leads_team))
		team = openmp_team_fork_at(flags & OMPT_LEAGUE ? OPENMP_QUIET_FORK : OPENMP_PARALLEL,
		                           call_site(return_address), (struct openmp_team_call){0});
	self.leads_team = false;
	push(SCOPE_FORK, team);
	if (UNLIKELY(ompt_library.is_shared))
		side_word_store(task, SIDE_WORD_FORKED_TEAM, (uint64_t)team);
	else
		*parallel = (uint64_t)team;
	PASS_ON(OMPT_PARALLEL_BEGIN, parallel_begin, task, frame, parallel, size, flags, return_address);
}

static void end_member(bool waits_for_join)
{
	openmp_team_end_member((uint32_t)pop(SCOPE_MEMBER), waits_for_join);
}

static void parallel_end(ompt_data *parallel, ompt_data *task, int flags, const void *return_address)
{
	while (self.scopes.count && !newest(SCOPE_FORK))
		self.scopes.count--;
	int64_t team = pop(SCOPE_FORK);
	if (team != HELPERS)
		openmp_team_join(team);
	if (UNLIKELY(ompt_library.is_shared))
		side_word_store(task, SIDE_WORD_FORKED_TEAM, 0);
	PASS_ON(OMPT_PARALLEL_END, parallel_end, parallel, task, flags, return_address);
}

static int64_t find_team(const ompt_data *parallel, unsigned number)
{
	if (newest(SCOPE_FORK) && !number)
		return newest(SCOPE_FORK)->value;
	if (LIKELY(!ompt_library.is_shared))
		return parallel ? (int64_t)*parallel : 0;
	ompt_data *parent = NULL;
	ompt_library.get_task_info(1, NULL, &parent, NULL, NULL, NULL);
	return (int64_t)side_word_load(parent, SIDE_WORD_FORKED_TEAM);
}

static void begin_member(const ompt_data *parallel, unsigned size, unsigned number)
{
	int64_t team = find_team(parallel, number);
	if (UNLIKELY(team == HELPERS)) {
		thread_exclude();
	} else if (team) {
		if (number)
			self.scopes.count = 0;
		openmp_team_begin_planned(team, number, size);
		push(SCOPE_MEMBER, openmp_team_plan(team)->body);
		self.leads_team = openmp_team_plan(team)->body == openmp_constructs[OPENMP_WORK].id;
	}
}

static void implicit_task(int endpoint, ompt_data *parallel, ompt_data *task, unsigned size, unsigned number, int flags)
{
	if (endpoint == OMPT_BEGIN)
		begin_member(parallel, size, number);
	else
		end_member(number != 0);
	PASS_ON(OMPT_IMPLICIT_TASK, implicit_task, endpoint, parallel, task, size, number, flags);
}

static void step(enum openmp_construct construct, int endpoint, const void *return_address)
{
	if (endpoint == OMPT_BEGIN)
		openmp_construct_open(construct, call_site(return_address));
	else
		openmp_construct_close(construct);
}

static void work(int kind, int endpoint, ompt_data *parallel, ompt_data *task, uint64_t count,
                 const void *return_address)
{
	if (kind == OMPT_LOOP || (kind >= OMPT_STATIC_LOOP && kind <= OMPT_OTHER_LOOP))
		step(OPENMP_LOOP, endpoint, return_address);
	else if (kind == OMPT_SINGLE_EXECUTOR || kind == OMPT_SINGLE_OTHER)
		step(OPENMP_SINGLE, endpoint, return_address);
	else if (kind == OMPT_SECTIONS || kind == OMPT_WORKSHARE)
		step(kind == OMPT_SECTIONS ? OPENMP_SECTIONS : OPENMP_WORKSHARE, endpoint, return_address);
	else if (kind == OMPT_TASKLOOP && endpoint == OMPT_BEGIN)
		push(SCOPE_TASKLOOP, openmp_task_loop_at(call_site(return_address), &self.taskloop_body));
	else if (kind == OMPT_TASKLOOP)
		openmp_task_resume(pop(SCOPE_TASKLOOP));
	PASS_ON(OMPT_WORK, work, kind, endpoint, parallel, task, count, return_address);
}

static void masked(int endpoint, ompt_data *parallel, ompt_data *task, const void *return_address)
{
	step(OPENMP_MASTER, endpoint, return_address);
	PASS_ON(OMPT_MASKED, masked, endpoint, parallel, task, return_address);
}

static void sync_region(int kind, int endpoint, ompt_data *parallel, ompt_data *task, const void *return_address)
{
	if (kind == OMPT_TASKGROUP)
		step(OPENMP_TASKGROUP, endpoint, return_address);
	PASS_ON(OMPT_SYNC_REGION, sync_region, kind, endpoint, parallel, task, return_address);
}

static bool ends_region(int kind)
{
	struct ompt_frame *frame = NULL;
	if (kind != OMPT_IMPLICIT_BARRIER)
		return kind == OMPT_PARALLEL_BARRIER || kind == OMPT_TEAMS_BARRIER;
	ompt_library.get_task_info(0, NULL, NULL, &frame, NULL, NULL);
	return !frame || !frame->exit_frame;
}

static void sync_region_wait(int kind, int endpoint, ompt_data *parallel, ompt_data *task, const void *return_address)
{
	enum openmp_construct construct = kind == OMPT_TASKWAIT    ? OPENMP_TASKWAIT
	                                  : kind == OMPT_TASKGROUP ? OPENMP_TASKGROUP_END
	                                                           : OPENMP_BARRIER;
	if (endpoint != OMPT_BEGIN) {
		end_unreported(task);
		int64_t point = pop(SCOPE_WAIT);
		openmp_task_resume(point);
		if (point && construct == OPENMP_BARRIER) /* a loop that was cancelled reports no end */
			openmp_construct_close(OPENMP_LOOP);
	} else if (ends_region(kind)) {
		end_member(true);
	} else {
		push(SCOPE_WAIT, openmp_task_suspend_at(construct, call_site(return_address)));
	}
	PASS_ON(OMPT_SYNC_REGION_WAIT, sync_region_wait, kind, endpoint, parallel, task, return_address);
}

/* The lock routines have gates instead: some libraries report a test that fails as a wait that never ends. */
static enum openmp_construct lock_kind(int kind)
{
	return kind == OMPT_CRITICAL ? OPENMP_NAMED_LOCK : kind == OMPT_ORDERED ? OPENMP_ORDERED : 0;
}

static void mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t lock, const void *return_address)
{
	if (lock_kind(kind))
		self.acquiring = openmp_lock_acquiring_at(lock_kind(kind), call_site(return_address));
	PASS_ON(OMPT_MUTEX_ACQUIRE, mutex_acquire, kind, hint, implementation, lock, return_address);
}

static void mutex_acquired(int kind, uint64_t lock, const void *return_address)
{
	if (lock_kind(kind) && self.acquiring)
		openmp_lock_acquired_at(lock_kind(kind), self.acquiring, (const void *)lock);
	PASS_ON(OMPT_MUTEX_ACQUIRED, mutex_acquired, kind, lock, return_address);
}

static void mutex_released(int kind, uint64_t lock, const void *return_address)
{
	if (lock_kind(kind))
		openmp_lock_was_released(lock_kind(kind));
	PASS_ON(OMPT_MUTEX_RELEASED, mutex_released, kind, lock, return_address);
}

HOT_INLINE union task_word load_task(const ompt_data *task)
{
	return (union task_word){!task                              ? 0
	                         : UNLIKELY(ompt_library.is_shared) ? side_word_load(task, SIDE_WORD_TASK)
	                                                            : *task};
}

HOT_INLINE void store_task(ompt_data *task, union task_word word)
{
	if (UNLIKELY(ompt_library.is_shared))
		side_word_store(task, SIDE_WORD_TASK, word.bits);
	else
		*task = word.bits;
}

/* The library creates a taskloop's tasks itself, and may leave that to other tasks of the same loop. */
static union task_word create_task(const ompt_data *parent, bool has_dependences, const void *return_address)
{
	struct openmp_new_task task = {0};
	if (UNLIKELY(is_in_library(return_address) || newest(SCOPE_TASKLOOP)))
		task.body = newest(SCOPE_TASKLOOP) ? self.taskloop_body : load_task(parent).body;
	if (task.body)
		task.identifier = openmp_task_new_identifier();
	else if (has_dependences)
		self.creation = openmp_task_create_at(call_site(return_address), &task);
	else
		openmp_task_create_at_once(call_site(return_address), &task);
	if (!task.body)
		return (union task_word){0};
	return (union task_word){.body = task.body & SPOOL_MAX_ARGUMENT,
	                         .identifier = (uint64_t)task.identifier & UINT64_MAX >> OTHER_BITS};
}

static void task_create(ompt_data *parent, const struct ompt_frame *frame, ompt_data *task, int flags,
                        int has_dependences, const void *return_address)
{
	if (UNLIKELY(flags & OMPT_TASK_TASKWAIT)) {
		push(SCOPE_WAIT, openmp_task_suspend_at(OPENMP_TASKWAIT, call_site(return_address)));
	} else if (flags & OMPT_TASK_EXPLICIT) {
		union task_word word = create_task(parent, has_dependences, return_address);
		word.is_untied = word.body && flags & OMPT_TASK_UNTIED;
		store_task(task, word);
	}
	PASS_ON(OMPT_TASK_CREATE, task_create, parent, frame, task, flags, has_dependences, return_address);
}

static void dependences(ompt_data *task, const struct ompt_dependence *list, int count)
{
	for (const struct ompt_dependence *each = list; each < list + count; each++)
		if (each->type != OMPT_DEPEND_SOURCE && each->type != OMPT_DEPEND_SINK)
			openmp_task_depend(each->item, each->type != OMPT_DEPEND_IN);
	openmp_task_resume(self.creation);
	self.creation = 0;
	PASS_ON(OMPT_DEPENDENCES, dependences, task, list, count);
}

/* An untied task runs in parts: at the end of each, the thread switches back to a task that it has already begun. */
static void switch_task(ompt_data *prior, ompt_data *next)
{
	union task_word word = load_task(next);
	if (word.body && !word.is_running) {
		enum openmp_task_kind kind = word.has_begun ? OPENMP_TASK_CONTINUES : OPENMP_TASK_STAYS;
		word.has_begun = word.is_running = true;
		store_task(next, word);
		end_unreported(prior);
		push(SCOPE_TASK, (intptr_t)next);
		if (newest(SCOPE_TASK))
			newest(SCOPE_TASK)->body = word.body;
		openmp_task_begin(word.body, (int64_t)((uint64_t)word.identifier << OTHER_BITS) >> OTHER_BITS, kind);
	} else if (is_current(prior)) {
		word = load_task(prior);
		if (!word.is_untied)
			return;
		word.is_running = false;
		store_task(prior, word);
		end_part(OPENMP_TASK_CONTINUES);
	}
}

static void end_task(ompt_data *task)
{
	if (is_current(task))
		end_part(OPENMP_TASK_STAYS);
	if (UNLIKELY(ompt_library.is_shared))
		store_task(task, (union task_word){0});
}

static void task_schedule(ompt_data *prior, int status, ompt_data *next)
{
	if (UNLIKELY(self.creation)) { /* a team of one thread may leave the dependences out */
		openmp_task_resume(self.creation);
		self.creation = 0;
	}
	if (status == OMPT_SWITCH || status == OMPT_YIELD) {
		switch_task(prior, next);
	} else if (status == OMPT_TASKWAIT_COMPLETE) {
		openmp_task_resume(pop(SCOPE_WAIT));
	} else if (status == OMPT_COMPLETE || status == OMPT_CANCEL || status == OMPT_DETACH) {
		if (UNLIKELY(status == OMPT_DETACH))
			openmp_task_detach();
		end_task(prior);
	}
	PASS_ON(OMPT_TASK_SCHEDULE, task_schedule, prior, status, next);
}

ompt_function *const ompt_callbacks[OMPT_EVENTS] = {
	[OMPT_THREAD_END] = (ompt_function *)thread_end,
	[OMPT_PARALLEL_BEGIN] = (ompt_function *)parallel_begin,
	[OMPT_PARALLEL_END] = (ompt_function *)parallel_end,
	[OMPT_TASK_CREATE] = (ompt_function *)task_create,
	[OMPT_TASK_SCHEDULE] = (ompt_function *)task_schedule,
	[OMPT_IMPLICIT_TASK] = (ompt_function *)implicit_task,
	[OMPT_SYNC_REGION_WAIT] = (ompt_function *)sync_region_wait,
	[OMPT_MUTEX_RELEASED] = (ompt_function *)mutex_released,
	[OMPT_DEPENDENCES] = (ompt_function *)dependences,
	[OMPT_WORK] = (ompt_function *)work,
	[OMPT_MASKED] = (ompt_function *)masked,
	[OMPT_SYNC_REGION] = (ompt_function *)sync_region,
	[OMPT_MUTEX_ACQUIRE] = (ompt_function *)mutex_acquire,
	[OMPT_MUTEX_ACQUIRED] = (ompt_function *)mutex_acquired,
};
