/* module.h: lets a program import tracecc and pyextrae with no PYTHONPATH, and gives them _tracecc, which records. */
#ifndef RUNTIME_PYTHON_MODULE_H
#define RUNTIME_PYTHON_MODULE_H

#include <stdbool.h>

/* Call before the interpreter looks for a module. If the module is ours, it is then in sys.modules. */
void module_before_import(const char *name);

/* Whether the program has imported one of them. */
bool module_is_used(void);

/* Whether a source file is one of theirs. */
bool module_owns(const char *file);

#endif
