/* dso_handle.c: what the compiler's start files would define, and the runtime's call of pthread_atfork needs. */
void *dso_handle __asm__("__dso_handle") = &dso_handle;
