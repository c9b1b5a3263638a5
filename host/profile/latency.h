/* A memory's latency, from the counts of the 'latency' preset. */
#ifndef NPUPROF_PROFILE_LATENCY_H
#define NPUPROF_PROFILE_LATENCY_H

#include "input/run.h"

/* Of a read, in NPU cycles. The events give only the powers of two around it. */
struct latency {
    double low;  /* UNKNOWN if it was not measured */
    double high; /* the same, and UNKNOWN above the last event */
};

/* That of the median read. */
struct latency latency_of(const struct run *run, enum port port);

/* One figure for it: `otherwise` if that lies in the range or nothing was measured, and else the
 * middle of the range. */
double latency_figure(struct latency latency, double otherwise);

#endif
