/* Named regions, scopes, events, labels, a pause and the call path of tracecc.h.
 * expect: region outer 1
 * expect: region step0 2
 * expect: region step1 1
 * expect: region scoped 3
 * expect: region unseen 0
 * expect: event 1000 -5 1
 * expect: event 1000 1099511627776 1
 * expect: label 1000 off 1
 * expect: label 1000 negative 1
 * expect: event 7 1 1
 * expect: event 8 2 1
 * expect: event 9 * 0
 * expect: said tracecc_end 1
 */
#include <stdio.h>
#include <string.h>
#include <tracecc.h>

static int leaves_early(int i)
{
	char path[64], cut[8];
	TRACECC_SCOPE("scoped");
	if (i)
		return 0;
	return tracecc_call_path(path, sizeof path) != 18 || strcmp(path, "outer/step0/scoped") != 0 ||
	       tracecc_call_path(cut, sizeof cut) != 18 || strcmp(cut, "outer/s") != 0;
}

int main(void)
{
	int wrong = 0;
	tracecc_begin("outer");
	for (int i = 0; i < 3; i++) {
		char name[16];
		sprintf(name, "step%d", i % 2);
		tracecc_begin(name);
		wrong |= leaves_early(i);
		tracecc_end(name);
	}
	tracecc_end("outer");
	tracecc_end("outer");

	tracecc_event(1000, -5);
	tracecc_event(1000, 1LL << 40);
	tracecc_event(1000, 0);
	tracecc_label_type(1000, "Phase");
	tracecc_label_value(1000, 0, "off");
	tracecc_label_value(1000, -5, "negative");
	tracecc_events(2, (uint32_t[]){7, 8}, (int64_t[]){1, 2});

	tracecc_pause();
	tracecc_begin("unseen");
	tracecc_event(9, 1);
	tracecc_end("unseen");
	tracecc_resume();
	return wrong;
}
