# Whoever has an MPI compiles that transport for it.
tracecc_library(writer EXCEPT mpi_transport USES spool symbols Threads::Threads)
