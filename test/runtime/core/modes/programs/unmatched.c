/* unmatched.c: begins and ends that do not match. usage: unmatched HOW COUNT */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracecc.h>

static void work(void)
{
	tracecc_begin("work");
	tracecc_begin("inner");
	tracecc_end("inner");
	tracecc_end("work");
}

static void recurse(int depth, const char *end)
{
	tracecc_begin("Solve");
	if (depth > 1)
		recurse(depth - 1, end);
	tracecc_end("stray");
	tracecc_end(end);
}

static void leak(const char *how, int step)
{
	char name[32];
	snprintf(name, sizeof name, "Solve%d", step % (strcmp(how, "varied") == 0 ? 1000 : 3));
	if (strcmp(how, "pomp") == 0) {
		static void *begun, *ended;
		void POMP2_Begin(void **, const char *), POMP2_End(void **);
		POMP2_Begin(&begun, "61*regionType=userRegion*sscl=a.c:1:1*escl=a.c:2:2*userRegionName=Solve**");
		POMP2_End(&ended);
	} else if (strcmp(how, "endless") == 0) {
		tracecc_begin("Solve");
	} else {
		tracecc_begin(strcmp(how, "typo") == 0 ? "Solve" : name);
		tracecc_end("solve");
	}
}

int main(int argc, char **argv)
{
	const char *how = argv[1];
	int count = argc > 2 ? atoi(argv[2]) : 0;
	tracecc_begin("outer");
	if (strcmp(how, "recursion") == 0 || strcmp(how, "recursion-typo") == 0) {
		recurse(count, strchr(how, '-') ? "solve" : "Solve");
	} else if (strcmp(how, "nested") == 0) {
		for (int i = 0; i < 2 * count; i++)
			(i < count ? (tracecc_begin) : tracecc_end)("Solve");
	} else {
		for (int i = 0; i < count; i++) {
			leak(how, i);
			if (i % 10 == 0)
				work();
		}
	}
	tracecc_end("outer");
	work();
}
