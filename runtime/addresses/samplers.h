/* samplers.h: the calling thread's perf events that sample addresses.
 *
 * Each stops after one sample and sends sampling's signal. So a sample is recorded at its time, while its block is still
 * allocated, and signals never pile up. SPE sends no signal, so a clock's event sends one for it. */
#ifndef RUNTIME_ADDRESSES_SAMPLERS_H
#define RUNTIME_ADDRESSES_SAMPLERS_H

#include <signal.h>

#include "runtime/addresses/records.h"

/* Finds what the machine has. Returns why it cannot sample page faults, or NULL. `lack` gets why it cannot sample loads
 * and stores, or NULL. With `thins`, a thread that has had many page faults goes on with a sample of them. */
const char *samplers_choose(bool thins, const char **lack);

/* Returns why one of them failed, or NULL. */
const char *samplers_open(void);
void samplers_close(void);

/* In a forked child, which has its parent's descriptors but not the buffers. */
void samplers_forget(void);

/* The rest is safe in a signal handler. */

bool samplers_have_sent(const siginfo_t *signal);

/* Passes each new sample to `take`, with the number of page faults that it stands for. A page fault's type is
 * TYPE_FAULT_ADDRESS. */
typedef void sample_taker(void *context, const struct address_sample *sample, uint32_t faults);
void samplers_read(sample_taker *take, void *context);

/* Discards the samples so far, and restarts the events that have stopped. Call it with their signal blocked. */
void samplers_go_on(void);

#endif
