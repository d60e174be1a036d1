/* labels.h: the text of the .pcf and .row files. */
#ifndef PARAVER_WRITER_PRV_LABELS_H
#define PARAVER_WRITER_PRV_LABELS_H

#include "paraver-writer/index/run.h"

void labels_pcf(struct run *run, struct bytes *text);
void labels_row(struct run *run, struct bytes *text);

#endif
