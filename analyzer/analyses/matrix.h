/* matrix.h: the messages and bytes that each task sends to each task. One-sided accesses count as messages,
 * and lines to and from devices do not. */
#ifndef ANALYZER_ANALYSES_MATRIX_H
#define ANALYZER_ANALYSES_MATRIX_H

#include "analyzer/analyses/pair_totals.h"
#include "analyzer/model/model.h"
#include "base/table.h"

struct matrix {
	const struct trace *trace;
	uint32_t group; /* this many consecutive tasks count as one */
	struct map pairs;
	struct {
		const struct model_row *row; /* NULL unless the last event was an access's size */
		int64_t call;
		uint64_t bytes;
	} access;
};

/* The model owns the result. */
struct matrix *matrix_attach(struct model *model, uint32_t group);

/* A row for each pair that communicates, with tasks or groups from 1. Nothing can be added afterwards. */
struct table matrix_pairs(struct matrix *matrix);

/* The bytes as a square of text, if there are few enough tasks for that. */
void matrix_write_square(const struct matrix *matrix, FILE *file);

#endif
