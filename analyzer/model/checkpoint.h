/* checkpoint.h: the rows' states, open frames and MPI calls as bytes, from which another model can go on with the next
 * record. Messages in flight are not in it, nor is anything of the visitors' own. */
#ifndef ANALYZER_MODEL_CHECKPOINT_H
#define ANALYZER_MODEL_CHECKPOINT_H

#include "analyzer/model/model.h"

/* A visitor's `interest` that gives the model a frame for every value that lasts, which is what a window needs. */
enum model_interest checkpoint_interest(void *context, uint32_t type, bool on_device);

/* `time` is that of the last record. No visitor may need lines. */
void checkpoint_save(const struct model *model, uint64_t time, struct bytes *bytes);

/* The model must be of the same trace, with its visitors added and no record replayed. They get each of those rows'
 * state, and an `enter` for each open frame. */
void checkpoint_restore(struct model *model, struct row_range rows, GBytes *bytes);

#endif
