/* interface.h: the part of OMPT, OpenMP's interface for tools, that the adapter uses. The numbers and signatures are
 * those of the OpenMP 5.1 specification, whose header omp-tools.h does not come with GCC. */
#ifndef RUNTIME_OPENMP_OMPT_INTERFACE_H
#define RUNTIME_OPENMP_OMPT_INTERFACE_H

#include <stdint.h>

enum ompt_event {
	OMPT_THREAD_END = 2,
	OMPT_PARALLEL_BEGIN = 3,
	OMPT_PARALLEL_END = 4,
	OMPT_TASK_CREATE = 5,
	OMPT_TASK_SCHEDULE = 6,
	OMPT_IMPLICIT_TASK = 7,
	OMPT_SYNC_REGION_WAIT = 16,
	OMPT_MUTEX_RELEASED = 17,
	OMPT_DEPENDENCES = 18,
	OMPT_WORK = 20,
	OMPT_MASKED = 21,
	OMPT_SYNC_REGION = 23,
	OMPT_MUTEX_ACQUIRE = 26,
	OMPT_MUTEX_ACQUIRED = 27,
	OMPT_EVENTS = 64, /* more than there are */
};

enum { OMPT_BEGIN = 1 };
enum { OMPT_LEAGUE = 1 << 30 };
enum { OMPT_TASK_EXPLICIT = 1 << 2, OMPT_TASK_TASKWAIT = 1 << 4, OMPT_TASK_UNTIED = 1 << 28 };
enum { OMPT_COMPLETE = 1, OMPT_YIELD, OMPT_CANCEL, OMPT_DETACH, OMPT_SWITCH = 7, OMPT_TASKWAIT_COMPLETE };
enum { OMPT_CRITICAL = 5, OMPT_ORDERED = 7 };
enum { OMPT_DEPEND_IN = 1, OMPT_DEPEND_SOURCE = 5, OMPT_DEPEND_SINK };

enum {
	OMPT_IMPLICIT_BARRIER = 2, /* of either of the two kinds below, before OpenMP 5.1 */
	OMPT_TASKWAIT = 5,
	OMPT_TASKGROUP,
	OMPT_WORKSHARE_BARRIER = 8,
	OMPT_PARALLEL_BARRIER,
	OMPT_TEAMS_BARRIER,
};

/* From OMPT_STATIC_LOOP on, OpenMP 5.2 tells loops apart by their schedule. */
enum {
	OMPT_LOOP = 1,
	OMPT_SECTIONS,
	OMPT_SINGLE_EXECUTOR,
	OMPT_SINGLE_OTHER,
	OMPT_WORKSHARE,
	OMPT_TASKLOOP = 7,
	OMPT_STATIC_LOOP = 10,
	OMPT_OTHER_LOOP = 13,
};

/* A word that the library keeps for the tool with each region and task. */
typedef uint64_t ompt_data;

struct ompt_frame {
	void *exit_frame; /* NULL unless the task's own code is running */
};

struct ompt_dependence {
	const void *item;
	int type;
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(int event, ompt_function *callback);
typedef int ompt_get_callback(int event, ompt_function **callback);
typedef int ompt_get_task_info(int ancestor, int *flags, ompt_data **task, struct ompt_frame **frame,
                               ompt_data **parallel, int *thread_number);

struct ompt_tool {
	int (*initialize)(ompt_lookup *lookup, int device, ompt_data *data);
	void (*finalize)(ompt_data *data);
	ompt_data data;
};

typedef struct ompt_tool *ompt_start_function(unsigned version, const char *library);

#endif
