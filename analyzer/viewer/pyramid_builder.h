/* pyramid_builder.h: makes a pyramid in the reading that makes an index. */
#ifndef ANALYZER_VIEWER_PYRAMID_BUILDER_H
#define ANALYZER_VIEWER_PYRAMID_BUILDER_H

#include "analyzer/model/index/indexer.h"
#include "analyzer/viewer/pyramid.h"

/* The whole index takes at most `share` of the trace's size. A counter must be its shape's only view. */
struct index_extension pyramid_builder_new(const struct pyramid_shape *shape, double share);
void pyramid_builder_free(struct index_extension *builder);

#endif
