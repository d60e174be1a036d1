/* call_traits.h: what each MPI call may wait for, by its event value. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_CALL_TRAITS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_CALL_TRAITS_H

#include <stdint.h>

#include "events/values.h"

enum call_trait {
	CALL_COMPLETES_SEND = 1 << 0, /* it may wait for the receiver of its own message */
	CALL_SYNCHRONOUS = 1 << 1,    /* its message waits for the receiver, whatever its size */
	CALL_RECEIVES = 1 << 2,       /* it posts a receive, and waits for it */
	CALL_POSTS = 1 << 3,          /* it posts a receive that a later call completes */
	CALL_STARTS = 1 << 4,         /* persistent requests */
	CALL_ENDS_POLLING = 1 << 5,   /* the polling before it is part of its wait */
	CALL_WAITS = 1 << 6,          /* MPI_Wait itself */
	CALL_PROBES = 1 << 7,
	CALL_TAKES_MESSAGE = 1 << 8, /* a matched probe */

	CALL_NON_BLOCKING = 1 << 9, /* a collective */
	CALL_PREPARES = 1 << 10,    /* a persistent collective */
	CALL_FROM_ROOT = 1 << 11,
	CALL_TO_ROOT = 1 << 12,
	CALL_REDUCES = 1 << 13, /* MPI_Reduce, the one collective that the ideal network lets a rank leave early */
	CALL_SCANS = 1 << 14,
	CALL_NEIGHBOURS = 1 << 15,

	CALL_EXPOSES = 1 << 16, /* MPI_Win_post */
	CALL_ENDS_ACCESS = 1 << 17,
	CALL_ENDS_EXPOSURE = 1 << 18,
	CALL_UNLOCKS = 1 << 19,
};

static inline uint32_t call_traits(int64_t value)
{
	enum { ENDS = CALL_ENDS_POLLING, LATER = CALL_NON_BLOCKING };
	static const uint32_t traits[] = {
		[1] = CALL_COMPLETES_SEND,                         /* Send */
		[2] = CALL_RECEIVES | ENDS,                        /* Recv */
		[4] = CALL_POSTS,                                  /* Irecv */
		[5] = CALL_WAITS | ENDS,                           /* Wait */
		[6] = ENDS,                                        /* Waitall */
		[7] = CALL_FROM_ROOT,                              /* Bcast */
		[9] = CALL_TO_ROOT | CALL_REDUCES,                 /* Reduce */
		[13 ... 14] = CALL_TO_ROOT,                        /* Gather, Gatherv */
		[15 ... 16] = CALL_FROM_ROOT,                      /* Scatter, Scatterv */
		[30] = CALL_SCANS,                                 /* Scan */
		[34] = CALL_COMPLETES_SEND | CALL_SYNCHRONOUS,     /* Ssend */
		[35] = CALL_COMPLETES_SEND,                        /* Rsend */
		[37] = CALL_SYNCHRONOUS,                           /* Issend */
		[39] = ENDS,                                       /* Test */
		[41 ... 42] = CALL_COMPLETES_SEND | CALL_RECEIVES, /* Sendrecv, Sendrecv_replace */
		[59 ... 60] = ENDS,                                /* Waitany, Waitsome */
		[61 ... 62] = CALL_PROBES | ENDS,                  /* Probe, Iprobe */
		[70] = CALL_ENDS_ACCESS,                           /* Win_complete */
		[71] = CALL_EXPOSES,                               /* Win_post */
		[72 ... 73] = CALL_ENDS_EXPOSURE | ENDS,           /* Win_wait, Win_test */
		[75] = CALL_UNLOCKS,                               /* Win_unlock */
		[123 ... 124] = CALL_STARTS | CALL_POSTS,          /* Start, Startall */
		[125 ... 128] = ENDS,                              /* Testall, Testany, Testsome */
		[153] = CALL_PROBES | ENDS,                        /* Request_get_status */
		[154] = LATER | CALL_TO_ROOT,                      /* Ireduce */
		[155 ... 156] = LATER,                             /* Iallreduce, Ibarrier */
		[157] = LATER | CALL_FROM_ROOT,                    /* Ibcast */
		[158 ... 161] = LATER,                             /* Ialltoall(v), Iallgather(v) */
		[162 ... 163] = LATER | CALL_TO_ROOT,              /* Igather(v) */
		[164 ... 165] = LATER | CALL_FROM_ROOT,            /* Iscatter(v) */
		[166] = LATER,                                     /* Ireduce_scatter */
		[167] = LATER | CALL_SCANS,                        /* Iscan */
		[169] = LATER,                                     /* Ireduce_scatter_block */
		[171] = LATER,                                     /* Ialltoallw */
		[174] = CALL_NEIGHBOURS,
		[175] = CALL_NEIGHBOURS | LATER,
		[176] = CALL_NEIGHBOURS,
		[177] = CALL_NEIGHBOURS | LATER,
		[178] = CALL_NEIGHBOURS,
		[179] = CALL_NEIGHBOURS | LATER,
		[180] = CALL_NEIGHBOURS,
		[181] = CALL_NEIGHBOURS | LATER,
		[182] = CALL_NEIGHBOURS,
		[183] = CALL_NEIGHBOURS | LATER,
		[190 ... 191] = CALL_PROBES | CALL_TAKES_MESSAGE | ENDS, /* Mprobe, Improbe */
		[192] = CALL_RECEIVES,                                   /* Mrecv */
		[193] = CALL_POSTS,                                      /* Imrecv */
		[214] = CALL_SCANS,                                      /* Exscan */
		[215] = LATER | CALL_SCANS,                              /* Iexscan */
		[343 ... 344] = CALL_POSTS,                              /* Isendrecv, Isendrecv_replace */
		[350] = CALL_PROBES | ENDS,                              /* Parrived */
		[354 ... 375] = CALL_PREPARES,
	};
	return (uint64_t)value < sizeof traits / sizeof *traits ? traits[value] : 0;
}

#endif
