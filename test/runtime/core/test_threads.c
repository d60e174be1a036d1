/* Threads record, define, pause, end and are still running at the end, all at once; then the merge must count right. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/process/job.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "test/harness/unit.h"

enum { THREADS = 4, FRAMES = 40000, LABELS = 1500, OWN_TYPE = 90000000 };

static void record_frame(uint32_t type, int number)
{
	char label[16];
	snprintf(label, sizeof label, "label %d", number % LABELS);
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	uint32_t id = definition_id(&(struct definition){.type = type, .state = STATE_OTHERS, .label = label});
	thread_enter(thread, id, clock_ticks());
	thread_leave(thread, id, clock_ticks());
	thread_release(thread);
}

static void *record_counted(void *unused)
{
	for (int i = 0; i < FRAMES; i++)
		record_frame(OWN_TYPE, i);
	return unused;
}

static void *record_until_the_end(void *unused)
{
	for (int i = 0; recording_includes(RECORD_USER); i++) {
		record_frame(OWN_TYPE + 1, i);
		usleep(i % 100 ? 0 : 1000);
	}
	return unused;
}

static int count_lines(const char *path, const char *text)
{
	char line[256];
	int count = 0;
	FILE *file = fopen(path, "r");
	assert_non_null(file);
	while (fgets(line, sizeof line, file))
		count += strstr(line, text) != NULL;
	fclose(file);
	unlink(path);
	return count;
}

TEST(every_frame_arrives)
{
	pthread_t counted[THREADS], lingering[2];
	/* What a failed run left would give this one's trace another name. */
	unlink("core_test_threads.prv");
	unlink("core_test_threads.pcf");
	unlink("core_test_threads.row");
	for (int i = 0; i < 2; i++)
		pthread_create(&lingering[i], NULL, record_until_the_end, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&counted[i], NULL, record_counted, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(counted[i], NULL);
	for (int i = 0; i < 1000; i++)
		process_pause(i % 2 == 0);
	job_finish(NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(lingering[i], NULL);

	assert_int_equal(count_lines("core_test_threads.prv", ":90000000:0\n"), THREADS * FRAMES);
	assert_in_range(count_lines("core_test_threads.pcf", " label "), LABELS, 2 * LABELS);
	assert_int_equal(count_lines("core_test_threads.row", "LEVEL"), 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(every_frame_arrives)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
