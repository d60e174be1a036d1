/* code_meanings.h: the meanings of definitions that hold an address in place of a label. */
#ifndef PARAVER_WRITER_INDEX_CODE_MEANINGS_H
#define PARAVER_WRITER_INDEX_CODE_MEANINGS_H

#include "paraver-writer/index/meanings.h"

/* For each address that is used, adds labelled meanings of its functions, which are used in its place. */
void code_meanings_look_up(struct meanings *meanings);

/* Once those have their values, gives each address the values of its innermost function. */
void code_meanings_resolve(struct meanings *meanings);

#endif
