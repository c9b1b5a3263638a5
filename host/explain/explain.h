/* Says why a profile looks as it does, and what to change. */
#ifndef NPUPROF_EXPLAIN_EXPLAIN_H
#define NPUPROF_EXPLAIN_EXPLAIN_H

#include "profile/profile.h"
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

bool assumptions_state_anything(const struct assumptions *assumptions);

/* Fills in the system and all metrics, adds findings, and sorts them. `model` may be NULL. A
 * profile that was explained before, as one read from JSON is, is explained afresh. */
void profile_explain(struct profile *profile, const struct model *model,
                     const struct assumptions *assumptions);

#endif
