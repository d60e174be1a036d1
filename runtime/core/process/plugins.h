/* plugins.h: the sources of events that a setting alone switches on. Each starts itself from a constructor. */
#ifndef RUNTIME_CORE_PROCESS_PLUGINS_H
#define RUNTIME_CORE_PROCESS_PLUGINS_H

#include <stdbool.h>

#include "runtime/core/api.h"

/* Loads the plug-ins that the settings ask for, once. If a process has two copies of the core, the call reaches the one
 * in use. */
void plugins_load(void) CORE_API(plugins_load);

/* Whether TRACECC_RECORD names a source. One that is on by default is otherwise loaded only for a program that uses it. */
bool plugins_is_named(const char *source) CORE_API(plugins_is_named);

/* Loads a plug-in for a library that the program has brought. Returns its handle, or NULL. */
void *plugins_load_needed(const char *name) CORE_API(plugins_load_needed);

/* Loads sampling, unless a setting has decided about it. */
void plugins_sample_unasked(void) CORE_API(plugins_sample_unasked);

/* Loads the sampling of addresses, if it is wanted. It needs tracerun, and comes after any other sampling. */
void plugins_sample_addresses(void) CORE_API(plugins_sample_addresses);

/* Sources cannot link a plug-in, which may be absent. When these start, they leave their entry points here. */
struct thread;
extern const struct counter_hooks *counter_hooks CORE_API(counter_hooks);
extern const struct sampling_hooks *sampling_hooks CORE_API(sampling_hooks);
extern const struct address_hooks *_Atomic address_hooks CORE_API(address_hooks);
extern void (*callers_hook)(struct thread *thread, const void *caller) CORE_API(callers_hook);

/* One level of callers is wanted, which needs no plug-in. */
extern bool callers_are_sites CORE_API(callers_are_sites);

#endif
