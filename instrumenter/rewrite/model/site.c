#include "instrumenter/rewrite/model/site.h"

void site_free(void *data)
{
	struct hook_site *site = data;
	directive_free(site->directive);
	directive_free(site->end_directive);
	g_array_unref(site->loops);
	g_free(site);
}

bool site_awaits_loop(const struct hook_site *site)
{
	return site && site->directive->shape == SHAPE_LOOP && site->directive->length > 1 &&
	       site->loops->len < directive_count_loops(site->directive);
}

unsigned site_count_slots(const struct hook_site *site)
{
	if (!site->traced || !site->directive)
		return 0;
	if (site->directive->traits & POMP)
		return site->directive->leaves[0] == LEAF_REGION_BEGIN;
	return SLOT_HOISTED + (site->loops->len ? HOISTED_CLAUSES + HOISTED_PER_LOOP * site->loops->len : 0);
}

const char *site_lock_hook(const char *name, size_t length)
{
	static const char *const hooks[] = {"POMP2_Set_lock",      "POMP2_Unset_lock",      "POMP2_Test_lock",
	                                    "POMP2_Set_nest_lock", "POMP2_Unset_nest_lock", "POMP2_Test_nest_lock"};
	const size_t theirs = strlen("omp_"), ours = strlen("POMP2_");
	if (length <= theirs || strncmp(name, "omp_", theirs) != 0)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
		if (strlen(hooks[i]) - ours == length - theirs &&
		    g_ascii_strncasecmp(hooks[i] + ours, name + theirs, length - theirs) == 0)
			return hooks[i];
	return NULL;
}

const char *site_variable(unsigned slot)
{
	return intern_format(VARIABLE_PREFIX "%u", slot);
}
