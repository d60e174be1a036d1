#include "runtime/core/modes/texts.h"

#include "base/map.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

/* The key is a kind of chunk, and a subject or the hash of a note. */
struct kept_text {
	struct map_key key;
	const char *text;
};

static struct map texts = {
	.item_size = sizeof(struct kept_text), .limit = SPOOL_MAX_ARGUMENT, .allocator = &pages_allocator};

void texts_keep(enum spool_chunk_kind kind, uint64_t subject, const char *text)
{
	if (kind == CHUNK_VALUE_LABEL) /* a profile takes these from definitions */
		return;
	subject = kind == CHUNK_NOTE ? hash_text(0, text) : subject;
	struct kept_text *kept = map_get(&texts, kind, subject);
	char *copy = kept && (!kept->text || strcmp(kept->text, text) != 0) ? pages_take(strlen(text) + 1) : NULL;
	if (copy)
		kept->text = memcpy(copy, text, strlen(text) + 1);
}

const char *texts_find(enum spool_chunk_kind kind, uint64_t subject)
{
	struct hold hold;
	hold_lock(&hold);
	const struct kept_text *kept = map_find(&texts, kind, subject);
	const char *text = kept ? kept->text : NULL;
	hold_unlock(&hold);
	return text;
}

void texts_add_notes(struct profile *profile)
{
	struct hold hold;
	hold_lock(&hold);
	MAP_EACH (struct kept_text, kept, &texts)
		if (kept->key.major == CHUNK_NOTE && kept->text)
			profile_add_note(profile, kept->text);
	hold_unlock(&hold);
}
