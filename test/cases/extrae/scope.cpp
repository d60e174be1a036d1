// The scope guard closes its region when an exception passes, and may take a temporary name.
// expect: region thrower 2
// expect: region temporary 1
#include <string>
#include <tracecc.h>

static void thrower()
{
	TRACECC_SCOPE("thrower");
	throw 1;
}

int main()
{
	for (int i = 0; i < 2; i++)
		try {
			thrower();
		} catch (int) {
		}
	int wrong = tracecc_call_path(0, 0) != 0;
	{
		tracecc_scope guard((std::string("tempo") + "rary").c_str());
	}
	return wrong || tracecc_call_path(0, 0) != 0;
}
