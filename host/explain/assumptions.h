#ifndef NPUPROF_EXPLAIN_ASSUMPTIONS_H
#define NPUPROF_EXPLAIN_ASSUMPTIONS_H

#include "profile/metrics.h"
#include "settings/vela_config.h"

/* A memory's speed in the one unit that the user gave; the other is 0. */
struct speed {
    double bytes_per_cycle;
    double bytes_per_second;
};

/* What the user stated of the board and of their aims. Zeroed, it states nothing. */
struct assumptions {
    double npu_hz, cpu_hz;
    struct speed speeds[PORT_COUNT];
    struct vela_system vela;
    double sram_budget_bytes;
    double target_milliseconds;
};

#endif
