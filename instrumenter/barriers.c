#include "instrumenter/barriers.h"

#include "instrumenter/process.h"

static const char *const barriers[] = {
	"GOMP_barrier",      "GOMP_barrier_cancel",      "GOMP_loop_end",  "GOMP_loop_end_cancel",
	"GOMP_sections_end", "GOMP_sections_end_cancel", "__kmpc_barrier", "__kmpc_cancel_barrier",
};

void barriers_divert(const char *object)
{
	if (!g_file_test(object, G_FILE_TEST_IS_REGULAR))
		return;
	g_autoptr(GPtrArray) words = words_new();
	words_add(words, "objcopy", NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(barriers); i++)
		g_ptr_array_add(words, g_strdup_printf("--redefine-sym=%s=tracecc_%s", barriers[i], barriers[i]));
	words_add(words, "--", object, NULL);
	g_free(process_ask(words));
}
