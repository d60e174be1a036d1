#include "pomp2/openmp.h"

#include <stdio.h>

uint32_t openmp_define_code(uint32_t type, enum state state, const char *kind,
                            const struct region_description *description)
{
	char label[DESCRIPTION_NAME_BYTES + DESCRIPTION_FILE_BYTES + 64];
	const char *file = basename(description->file);
	if (*description->name && description->line)
		snprintf(label, sizeof label, "%s (%s at %s:%u)", description->name, kind, file, description->line);
	else if (description->line)
		snprintf(label, sizeof label, "%s at %s:%u", kind, file, description->line);
	else
		snprintf(label, sizeof label, "%s (%s)", description->name, kind);
	return definition_id(&(struct definition){
		.type = type, .state = state, .label = label, .file = description->file, .line = description->line});
}

/* A region's first call carries its description, so OPARI2's initialisers have nothing to do. */
static void assign(void **handle, const char *text, size_t length)
{
	(void)handle, (void)text, (void)length;
}
HOOK_WITH_TEXT(POMP2_Assign_handle, pomp2_assign_handle_, assign);

PUBLIC int POMP2_Lib_get_max_threads(void)
{
	return omp_get_max_threads();
}
ALIAS(pomp2_lib_get_max_threads_, POMP2_Lib_get_max_threads);
