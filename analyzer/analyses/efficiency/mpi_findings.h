/* mpi_findings.h: the time that ranks lose in MPI calls, and by finishing at different times. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_MPI_FINDINGS_H
#define ANALYZER_ANALYSES_EFFICIENCY_MPI_FINDINGS_H

#include "analyzer/analyses/efficiency/finding_list.h"

/* Finishing times are compared only with `compares_ends`. */
void mpi_findings_add(struct finding_list *list, bool compares_ends);

#endif
