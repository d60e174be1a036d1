/* role.h: which of the processes that start with tracerun's libraries is the program. */
#ifndef RUNTIME_PRELOAD_ROLE_H
#define RUNTIME_PRELOAD_ROLE_H

enum process_role {
	ROLE_PROGRAM = 1,
	ROLE_BYSTANDER,     /* a shell, a launcher or a script's helper: it only passes the libraries on */
	ROLE_MPI_LAUNCHER,  /* it would pass them to the ranks of its own node only */
	ROLE_OTHER_RELEASE, /* the program, but it holds a runtime that these libraries do not fit */
};

/* Needs no constructor to have run. */
enum process_role role_of_process(void);

#endif
