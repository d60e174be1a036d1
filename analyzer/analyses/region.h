/* region.h: follows each row into and out of the region that the user names. */
#ifndef ANALYZER_ANALYSES_REGION_H
#define ANALYZER_ANALYSES_REGION_H

#include "analyzer/model/model.h"

/* `name` is a value of `User function`, or the label of a user region, a function or an OpenMP parallel region, with or
 * without the details at the label's end. NULL after saying that the trace has no such region. */
struct named_region *region_find(const struct trace *trace, const char *name);

/* Likewise, the union of the regions in a NULL-terminated list. */
struct named_region *region_find_any(const struct trace *trace, char *const *names);

void region_free(struct named_region *region);

const char *region_name(const struct named_region *region);

/* Whether the label is the name, with or without details after it. */
bool region_label_matches(const char *label, const char *name);

typedef void region_visitor(void *context, uint32_t row, uint64_t time, bool enters);

/* Has the model call `visit` when a row enters or leaves the region, recursive calls apart. For one model at a time. */
void region_attach(struct named_region *region, struct model *model, region_visitor *visit, void *context);

#endif
