#include "runtime/core/run/release.h"

/* Every release's core has this name, and the loader binds it to the first. Links ask for the core by it, too. */
#define CORE_MARK "tracecc_core_process_settings"

PUBLIC const char first_core __asm__(CORE_MARK) = 0;
static const char this_core __attribute__((alias(CORE_MARK)));

bool release_is_foreign(void)
{
	const char *volatile first = &first_core;
	return first != &this_core;
}
