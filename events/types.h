/* types.h: the numbers of event types and what they mean, from types.def. Everything here is safe in a signal handler. */
#ifndef EVENTS_TYPES_H
#define EVENTS_TYPES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "events/paraver.h"
#include "events/values.h"

enum {
	FIRST_OWN_TYPE = 30000000, /* lower types are left to programs */
#define EVENT_TYPE(name, number, ...) TYPE_##name = number,
#define TYPE_RANGE(name, first, count, ...) TYPE_##name = first, TYPE_##name##_COUNT = count,
#include "events/types.def"
	TYPE_INSTRUCTIONS = TYPE_PRESET_COUNTERS + 50,
	TYPE_CYCLES = TYPE_PRESET_COUNTERS + 59,
};

/* The source of a type's events. */
enum type_family {
	FAMILY_NONE, /* a program's own type, or an unknown one */
	FAMILY_TRACER,
	FAMILY_REGION,
	FAMILY_MPI,
	FAMILY_BURST,
	FAMILY_OPENMP,
	FAMILY_LIBC,
	FAMILY_DEVICE,
	FAMILY_CALLERS,
	FAMILY_SAMPLES,
	FAMILY_COUNTERS,
	FAMILY_RUSAGE,
	FAMILY_JAVA,
};

/* The time for which an event's value holds. */
enum type_nesting {
	NESTING_FLAT,     /* until the next value of the type. All MPI calls count as one type */
	NESTING_INSTANT,  /* no time: a sample, a caller, a size */
	NESTING_AMOUNT,   /* the time before the event: a counter's increase */
	NESTING_NESTED,   /* until a 0, which returns to the value before */
	NESTING_BALANCED, /* the same, and a trace in which entries and exits do not pair is invalid */
};

/* What readers do with a type. The predicates below depend on the order. */
enum type_role {
	ROLE_NONE,
	/* Frames: a value enters one and 0 leaves it. The first three are the program's own code. */
	ROLE_FUNCTION,
	ROLE_PARALLEL,
	ROLE_TASK,
	ROLE_MPI_CALL,
	ROLE_DEVICE_CALL, /* by the host, to a device's library */
	ROLE_KERNEL,      /* this and the next are frames only on a device's row */
	ROLE_TRANSFER,
	ROLE_CALL,      /* any other call: in a profile, its time also counts for the frame around it */
	ROLE_CONSTRUCT, /* the same, but named by its type's label and not by its value's */
	/* Details of the frame that they follow. */
	ROLE_LINE,
	ROLE_BYTES,
	ROLE_BYTES_SENT,
	ROLE_BYTES_RECEIVED,
	/* Others. */
	ROLE_LOCK,           /* takes the values of enum lock_value */
	ROLE_COUNTER,        /* of the thread itself */
	ROLE_UNCORE_COUNTER, /* of a whole socket */
	ROLE_STATISTIC,      /* burst mode's sum over the gap between two bursts */
};

struct type_traits {
	enum type_family family;
	enum type_nesting nesting;
	enum type_role role;
};

/* A row of types.def. Only an EVENT_TYPE has labels and a line type. */
struct type_row {
	uint32_t first, count;
	struct type_traits traits;
	uint32_t line_type;
	const char *label, *zero_label;
};

/* Never NULL: a type that is not in the table gets a row of zeros. */
const struct type_row *type_row(uint32_t type);

enum { MOST_STACKED_TYPES = 512 };

/* Makes a program's own type nest, as a trace's note asks. Call it before other threads use types. */
void type_declare_stacked(uint32_t type);

/* For type_traits. An entry has a type in bits 0-31, its family in 32-39, its nesting in 40-47 and its role in 56-63. */
enum { TYPE_CACHE_BITS = 10 };
extern _Atomic uint64_t type_cache[1 << TYPE_CACHE_BITS] __attribute__((visibility("hidden")));
__attribute__((cold)) uint64_t type_cache_fill(_Atomic uint64_t *entry, uint32_t type);

static inline _Atomic uint64_t *type_cache_entry(uint32_t type)
{
	return &type_cache[type * 0x9e3779b9 >> (32 - TYPE_CACHE_BITS)];
}

/* The same as type_row(type)->traits, but fast enough for every event. */
static inline struct type_traits type_traits(uint32_t type)
{
	_Atomic uint64_t *entry = type_cache_entry(type);
	uint64_t bits = atomic_load_explicit(entry, memory_order_relaxed);
	if ((uint32_t)bits != type)
		bits = type_cache_fill(entry, type);
	return (struct type_traits){(uint8_t)(bits >> 32), (uint8_t)(bits >> 40), (uint8_t)(bits >> 56)};
}

static inline enum type_role type_role(uint32_t type)
{
	return type_traits(type).role;
}

static inline bool role_is_frame(enum type_role role)
{
	return role >= ROLE_FUNCTION && role <= ROLE_CONSTRUCT;
}

static inline bool role_is_region(enum type_role role)
{
	return role >= ROLE_FUNCTION && role <= ROLE_TASK;
}

static inline bool role_is_device_work(enum type_role role)
{
	return role == ROLE_KERNEL || role == ROLE_TRANSFER;
}

static inline bool role_is_counter(enum type_role role)
{
	return role == ROLE_COUNTER || role == ROLE_UNCORE_COUNTER;
}

static inline bool type_is_mpi_call(uint32_t type)
{
	return type_role(type) == ROLE_MPI_CALL;
}

static inline bool type_is_counter(uint32_t type)
{
	return role_is_counter(type_role(type));
}

static inline bool type_is_of_address_sample(uint32_t type)
{
	return type - TYPE_ADDRESS_SAMPLES < TYPE_ADDRESS_SAMPLES_COUNT;
}

static inline bool type_nests(uint32_t type)
{
	return type_traits(type).nesting >= NESTING_NESTED;
}

/* The first type of the call stack whose functions have `type` at some level, or 0. */
static inline uint32_t type_first_level(uint32_t type)
{
	return type - TYPE_CALLER < MOST_CALLERS ? TYPE_CALLER : type - TYPE_SAMPLE <= MOST_CALLERS ? TYPE_SAMPLE : 0;
}

/* Whether the type is that of an OpenMP construct, such as a barrier. Its events have a line only where one is known,
 * while a function always has one, if only "Unresolved". */
static inline bool type_line_is_optional(uint32_t type)
{
	return type_traits(type).family == FAMILY_OPENMP && !role_is_region(type_role(type)) &&
	       type != TYPE_OMP_TASK_CREATION;
}

/* Whether the merge gives a definition's label a number in place of its value. */
static inline bool value_is_numbered(uint32_t type, int64_t value, const char *label)
{
	return !value && (type >= FIRST_OWN_TYPE || (type && *label));
}

#endif
