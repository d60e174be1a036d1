/* checkpoint.h: a model's state as bytes, from which another model can go on with the next record.
 *
 * It has each row's state, open frames, MPI call and messages in flight, and the collectives in progress, as far as the
 * first model's visitors asked for them. It has nothing of the visitors' own. The bytes suit only the same build. */
#ifndef ANALYZER_MODEL_CHECKPOINT_H
#define ANALYZER_MODEL_CHECKPOINT_H

#include "analyzer/model/model.h"

GBytes *checkpoint_save(struct model *model);

/* The model must be of the same trace, with its visitors added and no record replayed. They get an `enter` for each open
 * frame. False if the bytes are not a checkpoint of such a trace; the model can then only be freed. */
bool checkpoint_restore(struct model *model, GBytes *checkpoint);

#endif
