/* Merges damaged copies of the stored sample. FUZZ_ROUNDS asks for a longer run than the usual one. */
#include <glib.h>
#include <glib/gstdio.h>

#include "analyzer/commands/command.h"
#include "paraver-writer/merge.h"
#include "spool/chunk.h"
#include "test/harness/unit.h"

enum { MOST_FILES = 8, USED_SLOT_BYTES = 1024 };

static struct {
	char *path, *data;
	size_t size;
} originals[MOST_FILES];
static size_t file_count;
static char *folder;

static int load_sample(void **fixture)
{
	(void)fixture;
	folder = g_dir_make_tmp("tracecc-fuzz-XXXXXX", NULL);
	g_autoptr(GDir) listing = g_dir_open(SAMPLE "/app.spool", 0, NULL);
	for (const char *name; file_count < MOST_FILES && (name = g_dir_read_name(listing)); file_count++) {
		size_t place = file_count;
		g_autofree char *source = g_build_filename(SAMPLE "/app.spool", name, NULL);
		char *path = g_build_filename(folder, name, NULL);
		for (; place && strcmp(originals[place - 1].path, path) > 0; place--)
			originals[place] = originals[place - 1];
		originals[place].path = path;
		g_file_get_contents(source, &originals[place].data, &originals[place].size, NULL);
	}
	return g_chdir(folder);
}

static int clear_folder(void **fixture)
{
	(void)fixture;
	g_autoptr(GDir) listing = g_dir_open(".", 0, NULL);
	for (const char *name; (name = g_dir_read_name(listing));)
		g_unlink(name);
	return g_rmdir(folder);
}

static void restore_checksums(char *data, size_t size)
{
	for (size_t offset = 0; offset + sizeof(struct spool_chunk) <= size;) {
		struct spool_chunk *chunk = (struct spool_chunk *)(data + offset);
		offset += sizeof *chunk + chunk->bytes;
		if (offset > size || offset % 8)
			return;
		chunk->checksum = spool_chunk_checksum(chunk, chunk + 1, chunk->bytes);
	}
}

static void damage(char *data, size_t *size, bool is_live, uint64_t *seed)
{
	static const uint64_t extremes[] = {0, 1, 65534, UINT32_MAX, INT64_MAX, UINT64_MAX, 1ULL << 63};
	size_t at = random_next(seed) % *size;
	if (is_live)
		at -= at % SPOOL_SLOT_BYTES - at % USED_SLOT_BYTES;
	size_t length = random_next(seed) % MIN(200, *size - at + 1);
	switch (random_next(seed) % 8) {
	case 0:
		*size = at + 1;
		break;
	case 1:
		memset(data + at, 0, length);
		break;
	case 2:
		memmove(data + at, data + random_next(seed) % (*size - length + 1) / 8 * 8, length);
		break;
	case 3:
		memcpy(data + at / 4 * 4, &extremes[random_next(seed) % G_N_ELEMENTS(extremes)], MIN(length, 8));
		break;
	default:
		data[at] = (char)(data[at] ^ 1 << random_next(seed) % 8);
	}
}

static void ignore(const char *message)
{
	(void)message;
}

/* `deep` damage gets past the checksums, or lies in the live files, which have none. Returns the traces written. */
static int merge_damaged(uint64_t seed, bool deep)
{
	struct merge_file files[MOST_FILES] = {0};
	struct merge_request request = {.files = files,
	                                .spool = folder,
	                                .shown_spool = "spool",
	                                .say = ignore,
	                                .output = "out.prv",
	                                .replace = true,
	                                .keep_spool = true};
	for (size_t i = 0; i < file_count; i++) {
		size_t size = originals[i].size;
		g_autofree char *data = g_memdup2(originals[i].data, size);
		bool is_events = g_str_has_suffix(originals[i].path, SPOOL_EVENTS_SUFFIX);
		for (uint64_t count = random_next(&seed) % 4; count-- && size && (deep || is_events);)
			damage(data, &size, !is_events, &seed);
		if (deep && is_events)
			restore_checksums(data, size);
		g_unlink(originals[i].path);
		g_file_set_contents_full(originals[i].path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
		if (is_events)
			files[request.file_count++].path = originals[i].path;
	}

	int traces = 0;
	for (enum merge_outcome outcome; (outcome = merge_run_threads(&request, 1)) < MERGE_FAILED;) {
		static const struct subcommand check = {"check", check_main, "TRACE...", ""};
		traces += outcome != MERGE_EMPTY;
		if (outcome != MERGE_EMPTY && !deep &&
		    check_main(&check, (char *[]){"check", "out.prv", "-o", "rules", NULL}))
			fail_msg("seed %llu gave a trace that breaks a rule", (unsigned long long)seed);
	}
	return traces;
}

static void fuzz(bool deep)
{
	const char *wanted = getenv("FUZZ_ROUNDS");
	int rounds = wanted ? atoi(wanted) : 150, traces = 0;
	for (int round = 0; round < rounds; round++)
		traces += merge_damaged((uint64_t)round << 32, deep);
	assert_in_range(traces, rounds, 4 * rounds);
}

TEST(damage_gives_valid_traces)
{
	fuzz(false);
}

TEST(nonsense_crashes_nothing)
{
	fuzz(true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(damage_gives_valid_traces),
	                                   cmocka_unit_test(nonsense_crashes_nothing)};
	return cmocka_run_group_tests(tests, load_sample, clear_folder);
}
