#include "instrumenter/driver/object.h"

#include "instrumenter/subprocess.h"

#define PERSONALITY "__gxx_personality_v0"

bool object_needs_only_unwinding(const char *object)
{
	if (!g_file_test(object, G_FILE_TEST_IS_REGULAR))
		return false;
	g_autofree char *undefined = subprocess_output(LIST("nm", "-u", "--", object));
	/* Names in std, operators new and delete, and the calls that throw and catch. */
	return undefined && strstr(undefined, PERSONALITY) &&
	       !g_regex_match_simple(" (_ZN?K?S[tsiod]|_Zn[wa]|_Zd[la]|__cxa_(throw|begin_catch|guard))", undefined,
	                             G_REGEX_RAW, 0);
}

bool object_weaken_unwinding(const char *object)
{
	g_autofree char *answer = subprocess_output(LIST("objcopy", "--weaken-symbol=" PERSONALITY, "--", object));
	return answer;
}
