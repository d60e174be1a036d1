#include "profile/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"

static const char text_suffix[] = ".profile.txt", json_suffix[] = ".profile.json";

static int write_listing(const struct profile *profile, enum format format, const char *path)
{
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);
	size_t lines = format == FORMAT_TEXT ? PROFILE_USUAL_LINES : SIZE_MAX;
	bool listed = stream && profile_write(profile, format, lines, stream) && !ferror(stream);
	int error = stream && fclose(stream) == 0 && listed ? publish_write(path, text, size) : ENOMEM;
	free(text);
	return error;
}

int profile_publish(const struct profile *profile, const char *output, bool replace, uint64_t run,
                    struct profile_paths *paths)
{
	struct trace_name name;
	trace_name_parse(&name, output);
	struct trace_path text = trace_name_part(&name, text_suffix, run),
			  json = trace_name_part(&name, json_suffix, run);
	const struct trace_name_file files[] = {{json.text, json_suffix}, {text.text, text_suffix}};
	int error = write_listing(profile, FORMAT_TEXT, text.text);
	if (!error)
		error = write_listing(profile, FORMAT_JSON, json.text);
	if (!error)
		error = trace_name_publish_files(&name, files, 2, replace);
	*paths = (struct profile_paths){trace_name_with(&name, text_suffix), trace_name_with(&name, json_suffix)};
	unlink(text.text);
	unlink(json.text);
	return error;
}

void profile_note_absent_ranks(struct profile *profile, uint64_t ranks, uint64_t all_ranks)
{
	char note[96];
	snprintf(note, sizeof note, "only %" PRIu64 " of %" PRIu64 " ranks are in this profile", ranks, all_ranks);
	if (ranks < all_ranks)
		profile_add_note(profile, note);
}

static uint32_t checksum_of(const void *bytes, size_t size)
{
	return libdeflate_crc32(0, (const char *)bytes + sizeof(uint32_t), size - sizeof(uint32_t));
}

int snapshot_write(const char *path, const struct snapshot_header *header, const struct profile *profile)
{
	size_t size;
	struct snapshot_header *whole = profile_pack(profile, sizeof *whole, &size);
	if (!whole)
		return ENOMEM;
	*whole = *header;
	whole->checksum = checksum_of(whole, size);
	int error = publish_bytes(path, whole, size);
	allocator_free(profile->allocator, whole);
	return error;
}

struct snapshot_header *snapshot_read(const char *path, size_t *packed_bytes)
{
	struct stat status = {0};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	fstat(fd, &status);
	struct snapshot_header *header = malloc((size_t)status.st_size + 1);
	size_t size = header ? file_read(fd, header, (size_t)status.st_size, 0) : 0;
	close(fd);
	*packed_bytes = size - sizeof *header;
	if (size > sizeof *header && header->checksum == checksum_of(header, size) && !header->program[NAME_MAX])
		return header;
	errno = header ? EIO : ENOMEM;
	free(header);
	return NULL;
}
