/* processes.h: the processes that a Python program starts. Those of multiprocessing record for its trace
 * (core/process/family/children.h), with any start method. */
#ifndef RUNTIME_PYTHON_PROCESSES_H
#define RUNTIME_PYTHON_PROCESSES_H

/* Call before the interpreter starts. */
void processes_prepare(void);

/* Call whenever multiprocessing may have been imported. */
void processes_follow(void);

/* Call before os.fork. */
void processes_before_fork(void);

#endif
