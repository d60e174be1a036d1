/* paraver.h: the states, limits and notes of a Paraver trace. */
#ifndef EVENTS_PARAVER_H
#define EVENTS_PARAVER_H

enum state {
#define STATE(name, number, ...) STATE_##name = number,
#include "events/states.def"
#undef STATE
};

/* In the spool, a call stack is a series of OP_NOTE words with return addresses, innermost first. Each has the type of
 * the deepest level that is wanted. The merge knows which functions were inlined, and so assigns the levels. */
enum { MOST_CALLERS = 64 };

enum { PARAVER_MAX_ROWS = 65535 };

/* Starts a note: a comment after the communicator lines that says how the trace was made or what it lacks. */
#define PARAVER_NOTE "# tracecc: "
/* Starts the note that gives the nanoseconds that one event took to record. */
#define TRACE_EVENT_COST_NOTE "event cost "

/* Start the notes which say that some threads' work was not recorded. */
#define PARAVER_NO_OPENMP_NOTE "OpenMP's constructs were not recorded"
#define PARAVER_NO_THREADS_NOTE "threads were not followed"

/* Start the notes which say that processes did not reach their end, and that their live files were out of reach. */
#define PARAVER_CUT_NOTE "cut short:"
#define PARAVER_LIVE_GONE_NOTE "the last seconds of"

/* Start the notes which say that messages were left out. */
#define PARAVER_UNMATCHED_NOTE "unmatched messages"
#define PARAVER_UNCERTAIN_NOTE "sends and receives left out"
#define PARAVER_DOUBTFUL_NOTE "messages left out"

/* Ends the note which says that a merge left ranks out. */
#define PARAVER_CHOSEN_NOTE " ranks were chosen"

/* Starts the note that says that threads had to wait for a core. The format of its rest follows. */
#define PARAVER_SHARED_CORES_NOTE "cores were shared: "
#define PARAVER_SHARED_CORES_FORMAT "a thread waited for one %u%% of the time; first threads slept up to %u%%"

/* Starts a note that ends with one of the program's event types, whose values nest. */
#define PARAVER_STACKED_NOTE "stacked type "

/* Starts the note that gives the job and its settings. */
#define PARAVER_RUN_NOTE "run with"

/* Starts a note on sampled addresses, which concerns only their table. */
#define PARAVER_ADDRESSES_NOTE "addresses: "

#endif
