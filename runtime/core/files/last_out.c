#include "runtime/core/files/last_out.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/system/file.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/pages.h"
#include "spool/folder.h"

/* The list has one for each rank, in their order. */
struct signature {
	uint64_t ended_ns;
	char file[NAME_MAX + 1];
};

/* A launcher may give an earlier run the same ID. Its ranks ended before this one started. */
static bool read_signature(int list, uint32_t rank, struct signature *signature)
{
	return file_read(list, signature, sizeof *signature, rank * sizeof *signature) == sizeof *signature &&
	       signature->ended_ns > this_process.id.start.ns;
}

static const char *const *other_files(int list)
{
	const struct spool_process *id = &this_process.id;
	struct signature signature;
	int folder = (int)(basename(spool_path()) - spool_path());
	size_t room = (size_t)folder + sizeof signature.file, count = 0;
	const char **files = pages_take(id->ranks * (sizeof *files + room));
	for (uint32_t rank = 0; files && rank < id->ranks; rank++) {
		char *path = (char *)(files + id->ranks) + count * room;
		if (!read_signature(list, rank, &signature))
			return NULL;
		snprintf(path, room, "%.*s%.*s", folder, spool_path(), NAME_MAX, signature.file);
		if (rank != id->rank)
			files[count++] = path;
	}
	if (files)
		files[count] = NULL;
	return files;
}

struct rank_search {
	uint64_t run;
	uint32_t rank;
	bool is_taken;
};

static bool look_for_rank(const char *events, void *context)
{
	struct rank_search *search = context;
	struct spool_process other;
	int fd = open(events, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return true;
	bool is_read = file_read(fd, &other, sizeof other, sizeof(struct spool_chunk)) == sizeof other;
	close(fd);
	search->is_taken = is_read && other.run == search->run && other.rank == search->rank && spool_in_use(events);
	return !search->is_taken;
}

uint64_t last_out_free_run(uint64_t run, uint32_t rank)
{
	for (;; run++) {
		struct rank_search search = {run, rank, false};
		spool_folder_visit(paths.spool, look_for_rank, &search);
		if (!search.is_taken)
			return run;
	}
}

const char *const *last_out_sign(bool *is_first)
{
	const struct spool_process *id = &this_process.id;
	struct spool_path path = spool_left_path(spool_path(), id->run);
	int list = open(path.text, O_CREAT | O_RDWR | O_CLOEXEC, 0666);
	spool_share();
	/* The lock also makes NFS show the list's new bytes. */
	bool is_locked = fcntl(list, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0;
	*is_first = !is_locked || file_read(list, &(char){0}, 1, 0) == 0;

	struct signature own = {.ended_ns = clock_instant().ns};
	snprintf(own.file, sizeof own.file, "%s", basename(spool_path()));
	bool has_signed = is_locked && file_write(list, &own, sizeof own, id->rank * sizeof own) == 0;
	const char *const *files = has_signed && id->ranks <= SPOOL_MOST_SHARED ? other_files(list) : NULL;
	close(list);
	return files;
}
