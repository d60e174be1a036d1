#include "runtime/openmp/ompt/static_loop.h"

#include "runtime/loader/object.h"

/* The library's ident_t. */
struct call_place {
	int32_t reserved, flags, more_reserved[2];
	const char *source;
};

enum { FROM_COMPILER = 0x2, IS_LOOP = 0x200, IS_SECTIONS = 0x400, IS_DISTRIBUTE = 0x800, INDEX_TYPES = 4 };

#define PARAMETERS long thread, long schedule, void *last, void *lower, void *upper, void *stride, long step, long chunk
typedef void loop_start(const struct call_place *place, PARAMETERS);

static loop_start *reals[INDEX_TYPES];

static const struct call_place *with_kind(const struct call_place *place)
{
	static const struct call_place loop = {.flags = FROM_COMPILER | IS_LOOP, .source = ";unknown;unknown;0;0;;"};
	return !place || place->flags & (IS_LOOP | IS_SECTIONS | IS_DISTRIBUTE) ? place : &loop;
}

/* A tail call, since the library names the loop by its return address. */
#define GATE(type)                                                                                        \
	static void gate_##type(const struct call_place *place, PARAMETERS)                               \
	{                                                                                                 \
		reals[type](with_kind(place), thread, schedule, last, lower, upper, stride, step, chunk); \
	}
GATE(0)
GATE(1)
GATE(2)
GATE(3)

const void *static_loop_gate(const char *name, void *real)
{
	static const struct {
		const char *suffix;
		loop_start *gate;
	} entries[INDEX_TYPES] = {{"4", gate_0}, {"4u", gate_1}, {"8", gate_2}, {"8u", gate_3}};
	struct object library;
	for (unsigned i = 0; i < INDEX_TYPES; i++) {
		if (strcmp(name + strlen(STATIC_LOOP_ENTRY), entries[i].suffix) != 0)
			continue;
		/* The gate stays with the first library while that is loaded. */
		if (!reals[i] || !object_of((void *)reals[i], &library) ||
		    object_find(&library, name) != (void *)reals[i])
			reals[i] = (loop_start *)real;
		return reals[i] == (loop_start *)real ? (const void *)entries[i].gate : NULL;
	}
	return NULL;
}
