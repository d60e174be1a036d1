#include "runtime/mpi/bindings/route.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "runtime/core/process/process.h"
#include "runtime/core/record/definition.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/loader/rebind.h"

THREAD_LOCAL bool route_from_tool;

static THREAD_LOCAL struct tool_call innermost;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct routes *opened;
static _Atomic bool has_tool;

#define FOR_EACH_ROUTE(route)                                               \
	for (struct routes *routes = opened; routes; routes = routes->next) \
		for (struct route *route = routes->first; route < routes->end; route++)

static void lock_routes(void)
{
	thread_hidden++;
	pthread_mutex_lock(&lock);
}

static void unlock_routes(void)
{
	pthread_mutex_unlock(&lock);
	thread_hidden--;
}

/* A tool's work at the start and the end is shown as part of these calls, so both wrappers see them. */
static bool starts_or_ends(const struct route *route)
{
	return route->routine == ROUTINE_Init || route->routine == ROUTINE_Finalize;
}

/* An object that has both names is MPI itself, or a tool that our calls of the profiling name reach anyway. */
static route_function *tool_in(const struct object *object, const struct route *route)
{
	route_function *found = (route_function *)object_find(object, route->name);
	return found && found != route->wrapper && !object_find(object, route->profiling_name) ? found : NULL;
}

static bool is_worth_seeing(const struct object *tool, const struct route *route)
{
	bool is_query = route->routine == ROUTINE_Comm_rank || route->routine == ROUTINE_Comm_size;
	route_function *function = tool_in(tool, route);
	bool replaces_wrapper = function && function != route->tool;
	return replaces_wrapper || !(is_query || route->routine == ROUTINE_Finalize);
}

static bool is_profiling_reference(const struct reference *reference)
{
	return reference->imports_function &&
	       (!strncmp(reference->name, "PMPI", 4) || !strncmp(reference->name, "pmpi", 4));
}

static void redirect_tool(const struct object *tool)
{
	struct object library;
	FOR_EACH_REFERENCE (reference, tool) {
		if (!is_profiling_reference(&reference))
			continue;
		FOR_EACH_ROUTE (route) {
			if (strcmp(route->profiling_name, reference.name) != 0 || !is_worth_seeing(tool, route))
				continue;
			/* A runtime in the executable shares that reference. */
			if (!*tool->loaded.dlpi_name &&
			    !(route->library = (route_function *)object_find_first(reference.name, &library)))
				continue;
			if (reference.kind == REFERENCE_TABLE && object_redirect(tool, &reference, route->from_tool))
				route->recorded_later |= route->tool && route->tool == tool_in(tool, route);
		}
	}
}

/* If MPI defines a name before any tool does, calls go to MPI, as they do in the untraced program. */
static bool comes_before_mpi(const struct object *tool, const struct route *route)
{
	struct object object;
	FOR_EACH_OBJECT (object) {
		if (object.loaded.dlpi_phdr == tool->loaded.dlpi_phdr)
			break;
		if (object_find(&object, route->profiling_name) && object_find(&object, route->name))
			return false;
	}
	return true;
}

static bool imports(const struct object *object, const char *name)
{
	FOR_EACH_REFERENCE (reference, object)
		if (strcmp(reference.name, name) == 0)
			return true;
	return false;
}

/* Whether the call is a send, a receive or about a request. If one is missed, other messages get the wrong partners. */
static bool decides_partners(const struct route *route)
{
	return route->routine >= ROUTINE_Send && route->routine < ROUTINE_Barrier;
}

/* A library may hold a tool and hide its names. */
static bool sends_by_profiling_names(const struct object *object)
{
	if (!*object->loaded.dlpi_name || mpi_library_is_part(object) || object_find(object, "PMPI_Init"))
		return false;
	FOR_EACH_REFERENCE (reference, object)
		if (is_profiling_reference(&reference))
			FOR_EACH_ROUTE (route)
				if (decides_partners(route) && strcmp(route->profiling_name, reference.name) == 0)
					return true;
	return false;
}

static void examine(const struct object *object)
{
	if (object_is_tracecc(object) || !object_is_ready(object) || mpi_library_is_stub(object))
		return;
	bool is_tool = sends_by_profiling_names(object);
	FOR_EACH_ROUTE (route) {
		route_function *function = tool_in(object, route);
		is_tool |= function != NULL;
		if (function && !*object->loaded.dlpi_name) {
			route->is_replaced = true;
		} else if (function && !route->tool && comes_before_mpi(object, route)) {
			route->may_return = imports(object, "dlsym") || imports(object, "dlvsym");
			route->tool = function;
		}
	}
	if (!is_tool)
		return;
	has_tool = true;
	FOR_EACH_ROUTE (route)
		route->plain = false;
	redirect_tool(object);
}

/* MPICH's Fortran bindings call C's MPI_ names, and so C's tool; of mpi_f08, only those with a buffer do. */
static void leave_fortran_to_c(const struct route *in_c)
{
	struct object library;
	FOR_EACH_ROUTE (route)
		if (route->routine == in_c->routine && *route->name == 'm' && !route->tool &&
		    (!strstr(route->name, "_f08") || strstr(route->name, "_f08ts")) &&
		    !strstr(route->name, "_large_") == !!strcmp(strrchr(in_c->name, '_'), "_c") &&
		    object_find_first(route->profiling_name, &library) && imports(&library, in_c->name))
			route->recorded_later = true;
}

/* The program defines a function itself, and its calls of MPI cannot be redirected: MPI is linked statically. */
static void report_unreachable(const struct route *route)
{
	struct object object;
	if (route->linked == route->wrapper || starts_or_ends(route) || !object_of(route->linked, &object) ||
	    *object.loaded.dlpi_name || (object_find_first(route->profiling_name, &object) && *object.loaded.dlpi_name))
		return;
	const char *loss = decides_partners(route) ? "no MPI call is recorded" : "that call is not recorded";
	say_once(loss, "the program defines %s and has MPI linked statically, so %s; link MPI dynamically.",
	         route->name, loss);
	definition_note("The program defines %s, so %s", route->name, loss);
	if (decides_partners(route))
		recording_ignored |= RECORD_MPI;
}

/* A spawned process inherits nothing of tracerun. */
static bool spawns_untraced(const struct route *route)
{
	return (route->routine == ROUTINE_Comm_spawn || route->routine == ROUTINE_Comm_spawn_multiple) &&
	       preload_declines;
}

static void add(struct routes *added)
{
	for (const struct routes *routes = opened; routes; routes = routes->next)
		if (routes == added)
			return;
	added->next = opened;
	opened = added;
	struct object object;
	FOR_EACH_OBJECT (object)
		examine(&object);
	FOR_EACH_ROUTE (route)
		if ((route->tool || route->is_replaced) && *route->name == 'M' && !starts_or_ends(route))
			leave_fortran_to_c(route);
}

void routes_open(struct routes *routes)
{
	int error = errno, initialized;
	lock_routes();
	add(routes);
	unlock_routes();
	/* A program that was not rebuilt may load a traced library. Its own calls are traced too, if MPI has not
	 * started. */
	PMPI_Initialized(&initialized);
	if (!initialized)
		rebind_all();
	errno = error;
}

void routes_notice(const struct object *object)
{
	lock_routes();
	examine(object);
	unlock_routes();
}

/* Before the first recorded call, all callers are bound to the wrappers: a missed call would mismatch messages. */
static void begin_use(struct routes *used)
{
	int error = errno;
	process_settings();
	rebind_all();
	lock_routes();
	add(used);
	for (struct route *route = used->first; route < used->end; route++) {
		report_unreachable(route);
		route->plain = !has_tool && !spawns_untraced(route);
	}
	used->in_use = true;
	unlock_routes();
	errno = error;
}

struct detour route_enter(struct routes *routes, const struct route *route, struct mpi_call *call)
{
	bool from_tool = route_from_tool;
	route_from_tool = false;
	if (UNLIKELY(!routes->in_use))
		begin_use(routes);
	if (UNLIKELY(spawns_untraced(route)))
		say_once("spawn", "spawned processes are traced only if the command is tracerun, or was built with the "
		                  "wrappers.");
	if (call_is_private)
		return (struct detour){.target = route->library, .outer = innermost};
	/* A call that is no deeper in the stack shows that an error handler jumped out of the tool. */
	if ((uintptr_t)(call + 1) > innermost.address)
		innermost = (struct tool_call){0};
	from_tool |= route->may_return && innermost.route == route;

	bool to_tool = route->tool && !from_tool;
	struct detour detour = {.target = to_tool ? route->tool : route->library, .outer = innermost};
	detour.records = !innermost.covers && (from_tool || !route->recorded_later || starts_or_ends(route));
	if (to_tool)
		innermost = (struct tool_call){route, (uintptr_t)call,
		                               innermost.covers || (detour.records && !starts_or_ends(route))};
	return detour;
}

void route_leave(const struct detour *detour)
{
	innermost = detour->outer;
}
