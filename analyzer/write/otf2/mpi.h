/* mpi.h: turns messages, requests and collectives into steps. */
#ifndef ANALYZER_WRITE_OTF2_MPI_H
#define ANALYZER_WRITE_OTF2_MPI_H

#include "analyzer/write/otf2/definitions.h"
#include "analyzer/write/otf2/steps.h"

/* Where a trace does not number its collectives, a window needs each task's count of those before it. That takes a pass.
 * The caller clears the result. */
struct map mpi_steps_count_earlier(struct trace *trace);

/* The model owns the result. */
struct mpi_steps *mpi_steps_new(struct model *model, struct archive_definitions *definitions, struct steps *steps,
                                const struct map *earlier);

/* An event of MPI's family that is no call. */
void mpi_steps_take_link(struct mpi_steps *mpi, const struct trace_record *event);

void mpi_steps_take_message(struct mpi_steps *mpi, const struct trace_record *record);

/* Adds the steps of a call that was left at `time`, once the links that follow its exit have come. */
void mpi_steps_end_call(struct mpi_steps *mpi, uint32_t row, const struct model_call *call, uint64_t time);

/* For a row that is in no call: adds its sends before that time, as blocking ones. */
void mpi_steps_add_loose_sends(struct mpi_steps *mpi, uint32_t row, uint64_t before);

#endif
