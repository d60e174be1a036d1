#include "analyzer/write/otf2/archive.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "analyzer/model/pass.h"
#include "analyzer/write/otf2/events.h"
#include "analyzer/write/otf2/threads.h"
#include "tools-common/temporary.h"

/* The largest definition is the group of all rows. */
enum { MOST_BYTES_A_ROW = 10 };

/* libotf2 reports every error here, so no call's result needs a check. */
static OTF2_ErrorCode give_up(void *folder, G_GNUC_UNUSED const char *file, G_GNUC_UNUSED uint64_t line,
                              G_GNUC_UNUSED const char *function, OTF2_ErrorCode code, G_GNUC_UNUSED const char *format,
                              G_GNUC_UNUSED va_list arguments)
{
	if (code != OTF2_WARNING && code != OTF2_DEPRECATED)
		tool_exit(EXIT_FAILURE, "cannot write %s: %s.", (const char *)folder, OTF2_Error_GetDescription(code));
	return code;
}

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *context, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED void *writer,
                                   G_GNUC_UNUSED bool is_final)
{
	return OTF2_FLUSH;
}

/* A buffer gets one chunk, and is flushed when it asks for another. Left to itself, it would take 128 MB. */
static void *give_chunk(G_GNUC_UNUSED void *context, G_GNUC_UNUSED OTF2_FileType type,
                        G_GNUC_UNUSED OTF2_LocationRef location, void **chunk, uint64_t size)
{
	return *chunk ? NULL : (*chunk = g_malloc(size));
}

static void free_chunk(G_GNUC_UNUSED void *context, G_GNUC_UNUSED OTF2_FileType type,
                       G_GNUC_UNUSED OTF2_LocationRef location, void **chunk, G_GNUC_UNUSED bool is_final)
{
	g_clear_pointer(chunk, g_free);
}

static void refuse_if_taken(const char *folder)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	if (listing ? !!g_dir_read_name(listing) : g_file_test(folder, G_FILE_TEST_EXISTS))
		tool_exit(EXIT_FAILURE,
		          "%s exists, and an OTF2 archive replaces nothing; remove it, or give -o another name.",
		          folder);
}

/* The folder and all that libotf2 will put in it are removed at exit, unless it has been renamed. */
static const char *make_temporary(const char *folder, uint32_t rows)
{
	char *temporary = g_strconcat(folder, ".XXXXXX", NULL);
	if (!g_mkdtemp_full(temporary, 0777))
		tool_exit(EXIT_FAILURE, "cannot write %s: %s.", folder, g_strerror(errno));
	temporary_remove_at_exit(temporary);
	static const char *const suffixes[] = {"", ".otf2", ".def"};
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		temporary_remove_at_exit(g_strconcat(temporary, "/" ARCHIVE_NAME, suffixes[i], NULL));
	for (uint32_t i = 0; i < 2 * rows; i++)
		temporary_remove_at_exit(
			g_strdup_printf("%s/" ARCHIVE_NAME "/%u.%s", temporary, i / 2, i % 2 ? "def" : "evt"));
	return temporary;
}

static void describe(const struct trace *trace, OTF2_Archive *archive)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const GPtrArray *lists[] = {trace->damage, trace->notes};
	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
		for (guint i = 0; i < lists[list]->len; i++)
			g_string_append_printf(text, "%s%s", text->len ? "\n" : "",
			                       (const char *)lists[list]->pdata[i]);
	g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)MIN(text->len, OTF2_CHUNK_SIZE_MIN / 4));
	OTF2_Archive_SetDescription(archive, valid);
	OTF2_Archive_SetCreator(archive, "Tracecc " TRACECC_VERSION);
}

static void write_files(struct archive_definitions *definitions, struct steps *steps, const char *folder)
{
	static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
	static const OTF2_MemoryCallbacks memory = {give_chunk, free_chunk};
	const struct trace *trace = definitions->model->trace;
	uint64_t definition_chunk =
		OTF2_CHUNK_SIZE_MIN * (1 + MOST_BYTES_A_ROW * trace->row_count / OTF2_CHUNK_SIZE_MIN);
	OTF2_Archive *archive = OTF2_Archive_Open(folder, ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
	                                          definition_chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
	OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
	OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
	OTF2_Archive_SetSerialCollectiveCallbacks(archive);
	describe(trace, archive);

	OTF2_Archive_OpenEvtFiles(archive);
	archive_events_write(definitions, steps, archive);
	OTF2_Archive_CloseEvtFiles(archive);

	/* Readers want a file of definitions for each location, even an empty one. */
	OTF2_Archive_OpenDefFiles(archive);
	for (uint32_t row = 0; row < trace->row_count; row++)
		OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, row));
	OTF2_Archive_CloseDefFiles(archive);
	archive_definitions_write(definitions, OTF2_Archive_GetGlobalDefWriter(archive));
	OTF2_Archive_Close(archive);
}

void archive_write(struct trace *trace, const char *folder)
{
	refuse_if_taken(folder);
	const char *temporary = make_temporary(folder, trace->row_count);

	struct map earlier = mpi_steps_count_earlier(trace);
	struct archive_definitions *definitions = NULL;
	struct steps *steps = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		definitions = archive_definitions_new(model);
		steps = steps_attach(model);
		thread_steps_attach(model, definitions, steps, mpi_steps_new(model, definitions, steps, &earlier));
	}
	map_clear(&earlier);

	OTF2_Error_RegisterCallback(give_up, (void *)folder);
	write_files(definitions, steps, temporary);
	if (rename(temporary, folder) != 0)
		tool_exit(EXIT_FAILURE, "cannot write %s: %s.", folder, g_strerror(errno));
	if (steps->unwritten_collectives)
		tool_say("collective calls that are only regions, since the other ranks' calls were not all found: "
		         "%" PRIu64 ".",
		         steps->unwritten_collectives);
}
