/* relaunch_entry.c: for executables only, since a shared library can have no .preinit_array. */
#include "runtime/core/process/relaunch.h"

PUBLIC __attribute__((section(".preinit_array"), used)) __typeof__(relaunch_if_needed) *tracecc_relaunch_entry =
	relaunch_if_needed;
