/* address.h: the hooks of -finstrument-functions, under names that the C library's empty ones cannot displace. */
#ifndef RUNTIME_FUNCTIONS_ADDRESS_H
#define RUNTIME_FUNCTIONS_ADDRESS_H

#include "runtime/core/api.h"

PUBLIC void tracecc_address_enter(void *function, void *caller);
PUBLIC void tracecc_address_exit(void *function, void *caller);

#endif
