/* histogram.h: how often, and for how long, each row has amounts of each size. The bins' edges are 0, then 1, 2, 3, 5
 * and 7 times each power of ten, with either sign. */
#ifndef ANALYZER_ANALYSES_HISTOGRAM_H
#define ANALYZER_ANALYSES_HISTOGRAM_H

#include "analyzer/model/model.h"
#include "base/table.h"

/* A histogram of the lengths of useful bursts if `type` is 0, else of the type's values. Of a core's counter, only the
 * readings that end a useful burst count. Without `by_thread`, only the total is kept. The model owns the result. */
const struct histogram *histogram_attach(struct model *model, uint32_t type, bool by_thread);

/* Likewise for the sizes of I/O requests, or of messages by their sender. Messages have bytes in place of time. */
const struct histogram *histogram_attach_requests(struct model *model, bool by_thread);
const struct histogram *histogram_attach_messages(struct model *model, bool by_thread);

/* A row for each bin, from the first that is used to the last. */
struct table histogram_total(const struct histogram *histogram);

/* A row for each bin that a thread uses. */
struct table histogram_by_thread(const struct histogram *histogram);

#endif
