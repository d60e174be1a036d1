/* format.h: what a process writes while it runs. doc/spool-format.md describes it; stored spools depend on it. */
#ifndef SPOOL_FORMAT_H
#define SPOOL_FORMAT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "events/types.h"

#define SPOOL_EVENTS_SUFFIX ".events"
#define SPOOL_LIVE_SUFFIX ".live"
#define SPOOL_LEFT_SUFFIX ".left"               /* after the run's ID: the user has been told of the leftover spool */
#define SPOOL_MEMORY_PREFIX "/dev/shm/tracecc-" /* for the live file of a spool that cannot be mapped safely */

enum {
	SPOOL_VERSION = 2,               /* each version only adds to the one before */
	SPOOL_MAGIC = 0x43435254,        /* "TRCC" */
	SPOOL_BURST_MAGIC = 0x30525542,  /* "BUR0": a slot in burst mode, whose first filter is the valid one */
	SPOOL_SECOND_FILTER = 1 << 24,   /* makes that "BUR1": the second filter is valid */
	SPOOL_OUTBOX_MAGIC = 0x4254554f, /* "OUTB": a slot with the events file's bytes from `position` on */
	SPOOL_SLOT_BYTES = 256 << 10,    /* one row's part of the live file */
	SPOOL_SLOT_HEADER_BYTES = 256,
	SPOOL_ROW_OFFSET = 104,       /* in a row's slot, since version 2: its number */
	SPOOL_HEARTBEAT_OFFSET = 248, /* in slot 0: the ticks at which the process last was alive, or 0 */
	SPOOL_HEARTBEAT_SHARE = 100,
	SPOOL_BLOCK_WORDS = (SPOOL_SLOT_BYTES - SPOOL_SLOT_HEADER_BYTES) / 8,
	SPOOL_TEXT_BYTES = 8192, /* the most that is kept of a label or a path */
	SPOOL_MAX_ARGUMENT = (1 << 24) - 1,
};

/* More than all the rows and the outbox can take. */
#define SPOOL_LONGEST_LIVE ((uint64_t)2 * PARAVER_MAX_ROWS * SPOOL_SLOT_BYTES)

/* An event is a 64-bit word: `high` in bits 32 to 63, `argument` in bits 8 to 31, the operation in bits 0 to 7. */
enum spool_operation {
	/* Timed: `high` is the ticks since the base. */
	OP_ENTER = 1,    /* opens a frame of definition `argument` */
	OP_LEAVE,        /* closes the newest frame */
	OP_ENTER_UNSEEN, /* opens a frame that began during a pause: it has a state but no events */
	OP_MARK,         /* the event of definition `argument`; with 0, only a time for what follows */
	OP_BEGIN,        /* a thread takes the row, or changes its mode, in state `argument` */
	OP_END,          /* the thread ends, and so do its frames */
	OP_UNWIND,       /* closes frames until `argument` are left */
	OP_PAUSE,
	OP_RESUME,
	/* At the time of the event before. */
	OP_NOTE,         /* the event of definition `argument` */
	OP_VALUE,        /* type `high` has value `argument` */
	OP_WIDE_VALUE,   /* type `high` has the next word as its value */
	OP_COMMUNICATOR, /* type `high` names the communicator whose key is the next word */
	/* Not part of any event's line in the trace. */
	OP_BASE,      /* the next word is the base of the times that follow */
	OP_SEND,      /* a struct spool_message */
	OP_RECEIVE,   /* likewise */
	OP_LAUNCH,    /* a struct spool_launch */
	OP_UNCERTAIN, /* a struct spool_uncertain */
	/* Since version 2: links.h. The `argument` of an OP_ENTER or OP_LEAVE may name details too. */
	OP_DETAILS,       /* stands for the words of the details `argument` */
	OP_PEER,          /* the call has rank `high` as a partner */
	OP_POST,          /* a struct spool_posting: an operation on MPI_COMM_WORLD begins */
	OP_POST_ON,       /* likewise, on another communicator */
	OP_SENT,          /* the row's last posted send is the end of a message */
	OP_RECEIVED,      /* a struct spool_posting: a posted receive is the end of a message, and is finished */
	OP_AWAIT,         /* the call waits for request `high` */
	OP_FINISH,        /* request `high` is no longer pending */
	OP_ORDER,         /* sets the row's order */
	OP_INSTANCE,      /* sets the row's instance */
	OP_NEXT_INSTANCE, /* raises it by 1, and shows it */
	OP_ACCESS_BASE,   /* the next two words are the row's struct spool_access */
	OP_ACCESS_STEP,   /* moves that */
	OP_ACCESS,        /* moves it, and shows it */
	OP_COUNT
};

/* A send or a receive. In `head`, `high` is the peer's rank. With an `argument` above 0, the record stands for that
 * many sends or receives, which take part in matching but are not shown. */
struct spool_message {
	uint64_t head, communicator, order, logical, physical, bytes;
	int64_t tag;
};

/* In the `tag` of a receive: MPI reported its size, which therefore equals the send's. */
#define SPOOL_EXACT_SIZE INT64_MIN

/* As the peer: the process left messages uncounted, so none of its sends and receives can be matched. */
#define SPOOL_UNPAIRED UINT32_MAX

/* An arrow from a host thread to a device, recorded on the device's row. In `head`, `high` is the host thread's row. */
struct spool_launch {
	uint64_t head, launched, started, bytes;
};

/* A send or receive whose outcome is unknown, such as a wildcard receive that was never completed. A record with
 * UNCERTAIN_OPEN raises the question, and an equal one without that flag settles it. If it stays open, the process's
 * later messages that fit its peer, communicator and tag are left unmatched. In `head`, `high` is the peer's rank and
 * `argument` has the flags. */
struct spool_uncertain {
	uint64_t head, communicator, order, tag;
};

enum {
	UNCERTAIN_OPEN = 1 << 0,
	UNCERTAIN_SEND = 1 << 1,
	UNCERTAIN_VOID = 1 << 2, /* the send with this `order` sent nothing; later sends are matched */
};

/* As the peer or the tag of a struct spool_uncertain. */
#define SPOOL_ANY UINT32_MAX

/* As the `bytes` of a receive: MPI did not tell, so the size is the send's. */
#define SPOOL_SENDERS_BYTES UINT64_MAX

/* As the `bytes` of a hidden send or receive: it is hidden because it was made within another MPI call. */
#define SPOOL_WITHIN_CALL (UINT64_MAX - 1)

static inline uint64_t spool_word(enum spool_operation operation, uint32_t argument, uint64_t high)
{
	return high << 32 | argument << 8 | operation;
}

/* Writes a value as two words, even if one would do, and returns their end. */
static inline uint64_t *spool_put_wide(uint64_t *out, uint32_t type, uint64_t value)
{
	*out++ = spool_word(OP_WIDE_VALUE, 0, type);
	*out++ = value;
	return out;
}

/* Writes the one or two words of a value, and returns their end. */
static inline uint64_t *spool_put_value(uint64_t *out, uint32_t type, int64_t value)
{
	if ((uint64_t)value > SPOOL_MAX_ARGUMENT)
		return spool_put_wide(out, type, (uint64_t)value);
	*out++ = spool_word(OP_VALUE, (uint32_t)value, type);
	return out;
}

/* Writes a timed event with a base of its own, for use off the hot path. Returns the end of its three words. */
static inline uint64_t *spool_put_timed(uint64_t *out, enum spool_operation operation, uint32_t argument,
                                        uint64_t ticks)
{
	*out++ = spool_word(OP_BASE, 0, 0);
	*out++ = ticks;
	*out++ = spool_word(operation, argument, 0);
	return out;
}

static inline unsigned spool_operation(uint64_t word)
{
	return word & 0xff;
}

static inline uint32_t spool_argument(uint64_t word)
{
	return (uint32_t)word >> 8;
}

static inline uint32_t spool_high(uint64_t word)
{
	return (uint32_t)(word >> 32);
}

static inline bool spool_is_timed(unsigned operation)
{
	return operation <= OP_RESUME;
}

/* The words that an event takes. */
static inline unsigned spool_length(unsigned operation)
{
	static const uint8_t more[256] = {
		[OP_WIDE_VALUE] = 1, [OP_COMMUNICATOR] = 1, [OP_BASE] = 1,       [OP_SEND] = 6,
		[OP_RECEIVE] = 6,    [OP_LAUNCH] = 3,       [OP_UNCERTAIN] = 3,  [OP_POST] = 2,
		[OP_POST_ON] = 4,    [OP_RECEIVED] = 2,     [OP_ACCESS_BASE] = 2};
	return __builtin_expect(operation < OP_WIDE_VALUE, 1) ? 1 : 1U + more[(uint8_t)operation];
}

/* The value of an OP_VALUE or an OP_WIDE_VALUE. */
static inline int64_t spool_value(const uint64_t *words)
{
	return spool_operation(*words) == OP_VALUE ? spool_argument(*words) : (int64_t)words[1];
}

/* The time between two heartbeats, which grows with the time since the first one. */
static inline __attribute__((always_inline)) uint64_t spool_heartbeat_ns(uint64_t elapsed_ns)
{
	uint64_t ns = elapsed_ns / SPOOL_HEARTBEAT_SHARE;
	return ns < 20000000 ? 20000000 : ns < 500000000 ? ns : 500000000;
}

/* The events file is a series of chunks: this header, then `bytes` bytes, a multiple of 8. */
struct spool_chunk {
	uint32_t magic;
	uint16_t version, kind;
	uint32_t bytes;
	uint32_t checksum; /* CRC-32 of the three fields before it and the body */
};

enum spool_chunk_kind {
	CHUNK_PROCESS = 1,
	CHUNK_BLOCK,
	CHUNK_DEFINITION,
	CHUNK_TYPE_LABEL,
	CHUNK_COMMUNICATOR,
	CHUNK_CLOCK_SYNC,
	CHUNK_ROW_LABEL,
	CHUNK_NOTE,
	CHUNK_END,
	CHUNK_VALUE_LABEL,
	CHUNK_PLACEMENT,
	CHUNK_PADDING, /* only in version 1 */
	CHUNK_DETAILS,
};

/* One instant, on the process's clock and in nanoseconds since 1970. CHUNK_CLOCK_SYNC has one in rank 0's time. */
struct spool_instant {
	uint64_t ticks, ns;
};

/* Opens the file, and comes again when the process learns its rank. Texts: host, program. */
struct spool_process {
	uint64_t run;   /* equal for the processes of a job */
	uint64_t clock; /* equal for processes that read the same clock */
	struct spool_instant start;
	uint32_t rank, ranks; /* 0 ranks: no MPI */
	uint32_t pid;
	uint32_t live_in_memory;
};

/* Followed by words. */
struct spool_block {
	uint32_t row;
	uint32_t order;    /* rows are sorted by this, then by `row` */
	uint64_t position; /* how many words the row had before these */
	struct spool_instant written;
	uint64_t unwind_ticks, unwind_depth; /* as in the slot, unless more words follow */
};

/* As the line of a definition that has an address and a program's own type: its label is the file and line there. */
enum { SPOOL_LINE_AS_LABEL = 1 };

/* Texts: label, file. */
struct spool_definition {
	uint32_t id, type;
	int64_t value, exit_value;
	uint64_t address;
	uint32_t line, state;
};

/* Followed by one text. The subject is a type in CHUNK_TYPE_LABEL, a row in CHUNK_ROW_LABEL and 0 in CHUNK_NOTE.
 * In CHUNK_VALUE_LABEL it has a type in bits 0 to 31 and a signed value in bits 32 to 63. */
struct spool_label {
	uint64_t subject;
};

enum { SPOOL_WORLD = 1 }; /* MPI_COMM_WORLD's key */

/* The process is member `rank` of a communicator. */
struct spool_communicator {
	uint64_t key, rank;
};

enum { SPOOL_CPU_WORDS = 16 };

/* The CPUs on which a row's thread may run; a row's last record counts. One hardware thread counts as its core. */
struct spool_placement {
	uint32_t row;
	uint32_t capacity; /* 1 for one core, else the number of CPUs */
	uint64_t cpus[SPOOL_CPU_WORDS];
};

struct spool_end {
	struct spool_instant at;
	uint64_t cut_short; /* 0, CUT_STOPPED or CUT_EXITED */
};

/* The live file is a series of slots: this header, then the block that a row is filling, or a page of the outbox. */
struct spool_slot {
	uint64_t *_Atomic cursor; /* the end of the words, as an address in the process */
	uint64_t *first;
	uint32_t magic, order;
	_Atomic uint64_t position;
	/* The time at which the frames above `unwind_depth` closed, or 0. */
	_Atomic uint64_t unwind_ticks;
	_Atomic uint32_t unwind_depth;
	_Atomic uint32_t newest; /* which of the instants is valid */
	struct spool_instant instants[2];
	struct spool_end end; /* in row 0, since a full disk has no room for CHUNK_END */
};

#endif
