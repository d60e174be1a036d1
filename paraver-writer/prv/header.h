/* header.h: the start of the .prv file: its first line, the communicators and the notes. */
#ifndef PARAVER_WRITER_PRV_HEADER_H
#define PARAVER_WRITER_PRV_HEADER_H

#include "base/sorter.h"
#include "paraver-writer/index/run.h"
#include "paraver-writer/prv/prv_file.h"

/* All workers call this; worker 0 writes. Each of the `notes` ends in a newline. `members` is scratch space. */
void header_write(struct run *run, struct prv_file *file, const struct bytes *notes, struct sorter *members);

#endif
