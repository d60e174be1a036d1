/* file_name.h: definitions for the files of I/O calls. */
#ifndef RUNTIME_CORE_CODE_FILE_NAME_H
#define RUNTIME_CORE_CODE_FILE_NAME_H

#include "runtime/core/record/definition.h"

/* Like definition_id. `type` is TYPE_IO_FILE, or TYPE_IO_FILE_NAME for a name as the program gave it. Beyond a limit,
 * all new files share one ID. */
uint32_t file_name_id(uint32_t type, const char *name) CORE_API(file_name_id);

#endif
