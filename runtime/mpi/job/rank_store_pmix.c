/* rank_store_pmix.c: the PMIx store of an Open MPI job. We only put the status: Open MPI's own commit and fence
 * distribute it with the rank's addresses. */
#include <dlfcn.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loader/object.h"
#include "runtime/mpi/job/rank_store.h"

#define KEY "tracecc.mark"

/* The part of PMIx's standard ABI that is needed. An Open MPI with its own copy of PMIx installs no header for it. */
enum { PMIX_BOOL = 1, PMIX_UINT8 = 12, PMIX_GLOBAL = 3 };

struct pmix_proc {
	char nspace[256];
	uint32_t rank;
};

struct pmix_value {
	uint16_t type;
	union {
		uint8_t byte;
		void *widest[3];
	} data;
};

struct pmix_info {
	char key[512];
	uint32_t flags;
	struct pmix_value value;
};

static struct {
	int (*init)(struct pmix_proc *self, struct pmix_info *info, size_t count);
	int (*finalize)(const struct pmix_info *info, size_t count);
	int (*put)(uint8_t scope, const char *key, struct pmix_value *value);
	int (*get)(const struct pmix_proc *owner, const char *key, const struct pmix_info *info, size_t count,
	           struct pmix_value **value);
} pmix;

static struct pmix_proc self;

static void *symbol_in(void *library, const char *name)
{
	char renamed[64];
	snprintf(renamed, sizeof renamed, "OPAL_MCA_PMIX3X_%s", name);
	/* A plug-in may have loaded MPI for itself alone. */
	if (library == RTLD_DEFAULT)
		return object_find_first(renamed, &(struct object){0}) ?: object_find_first(name, &(struct object){0});
	void *symbol = dlsym(library, renamed) ?: dlsym(library, name);
	dlerror();
	return symbol;
}

/* PMIx counts its users, so `init` and `finalize` may come within Open MPI's own, or overlap them. */
static bool connect_and_put(void *library, enum rank_status status)
{
	*(void **)&pmix.init = symbol_in(library, "PMIx_Init");
	*(void **)&pmix.finalize = symbol_in(library, "PMIx_Finalize");
	*(void **)&pmix.put = symbol_in(library, "PMIx_Put");
	*(void **)&pmix.get = symbol_in(library, "PMIx_Get");
	if (!pmix.init || !pmix.finalize || !pmix.put || !pmix.get || pmix.init(&self, NULL, 0) != 0)
		return false;
	pmix.put(PMIX_GLOBAL, KEY, &(struct pmix_value){PMIX_UINT8, {(uint8_t)status}});
	return true;
}

/* Version 5 fails to start if PMIx was started before it. So the status waits for the library's call of PMIx_Commit. */
static enum rank_status waiting;
static int (*commit)(void);

static int put_and_commit(void)
{
	if (waiting && connect_and_put(RTLD_DEFAULT, waiting))
		pmix.finalize(NULL, 0);
	waiting = RANK_UNTRACED;
	return commit();
}

static bool post_at_commit(enum rank_status status)
{
	struct object library;
	*(void **)&commit = symbol_in(RTLD_DEFAULT, "PMIx_Commit");
	if (!getenv("PMIX_NAMESPACE") || !commit || !object_of(symbol_in(RTLD_DEFAULT, "ompi_mpi_init"), &library))
		return false;
	FOR_EACH_REFERENCE (reference, &library)
		if (strcmp(reference.name, "PMIx_Commit") == 0 &&
		    object_redirect(&library, &reference, (void *)put_and_commit))
			waiting = status;
	return waiting;
}

/* Version 4 has PMIx behind a component. We must load the same copy, in the way that Open MPI will. */
static void *open_library(void)
{
	static const char *const components[] = {"mca_pmix_pmix3x.so", "mca_pmix_ext3x.so",
	                                         "lib/openmpi3/mca_pmix_ext3x.so"};
	Dl_info opal;
	const char *slash = dladdr(symbol_in(RTLD_DEFAULT, "opal_init"), &opal) ? strrchr(opal.dli_fname, '/') : NULL;
	for (size_t i = 0; slash && i < sizeof components / sizeof *components; i++) {
		char path[PATH_MAX];
		snprintf(path, sizeof path, "%.*s/openmpi/%s", (int)(slash - opal.dli_fname), opal.dli_fname,
		         components[i]);
		void *component = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
		if (component)
			return component;
	}
	return RTLD_DEFAULT;
}

static bool post(enum rank_status status)
{
	if (symbol_in(RTLD_DEFAULT, "PMPI_Session_init"))
		return post_at_commit(status);
	/* A relocated PMIx finds its plug-ins only once Open MPI has passed its prefix on, as mpirun does. */
	bool is_lost = getenv("OPAL_PREFIX") && !getenv("PMIX_INSTALL_PREFIX") && !getenv("OMPI_COMM_WORLD_RANK");
	return getenv("PMIX_NAMESPACE") && !is_lost && connect_and_put(open_library(), status);
}

static void started(void)
{
	waiting = RANK_UNTRACED;
	if (!commit)
		pmix.finalize(NULL, 0);
}

/* Under Open MPI's parameters pmix_base_collect_data=0 or pmix_base_async_modex=1, a rank may lack another's data. */
static bool fence_collects_data(void)
{
	const bool *collects = symbol_in(RTLD_DEFAULT, "opal_pmix_collect_all_data");
	const bool *is_async = symbol_in(RTLD_DEFAULT, "opal_pmix_base_async_modex");
	return collects && *collects && is_async && !*is_async;
}

static enum rank_status get_status(int rank, const struct pmix_info *how)
{
	struct pmix_proc owner = self;
	struct pmix_value *value = NULL;
	owner.rank = (uint32_t)rank;
	enum rank_status status =
		pmix.get(&owner, KEY, how, 1, &value) == 0 && value ? value->data.byte : RANK_UNTRACED;
	free(value);
	return status;
}

/* A plain request would wait for a missing key. An immediate one sees only this node's data, and some releases of PMIx
 * fail to collect the other nodes' data in the fence. A refresh asks the owner's node. */
static enum rank_status read_status(int rank)
{
	static const struct pmix_info immediate = {"pmix.immediate", 0, {PMIX_BOOL, {true}}},
				      refresh = {"pmix.get.refresh", 0, {PMIX_BOOL, {true}}};
	if (!pmix.get || ((uint32_t)rank == self.rank && !fence_collects_data()))
		return RANK_UNTRACED;
	enum rank_status status = get_status(rank, &immediate);
	return status ? status : get_status(rank, &refresh);
}

const struct rank_store rank_store_pmix = {post, started, read_status, NULL};
