/* The PMU's registers. A counter is brought up to date only when it is read or its rules change. */
#ifndef BOARD_NPU_PMU_H
#define BOARD_NPU_PMU_H

#include "npu/activity.h"

enum {
    PMU_MAX_COUNTERS = 8,
    PMU_EVENT_NUMBERS = 1024,
    PMU_BYTES = 0x280,
};

struct pmu {
    const struct npu_system *system;
    const struct npu_activity *activity;
    GHashTable *formulas; /* by event and channel */
    bool was_selected[PMU_EVENT_NUMBERS];
    uint16_t selected_channels[PMU_EVENT_NUMBERS]; /* a bit for each it was restricted to */

    /* What a reset clears */
    struct pmu_state {
        bool clocked;
        uint32_t control, enabled, overflows, channel, cycles_config;
        struct pmu_counter {
            uint32_t event, value;
            const struct formula *formula;
            uint64_t seen;
        } counters[PMU_MAX_COUNTERS];
        uint64_t cycles, cycles_seen;
        uint32_t latched_high;
        bool cycles_wait, cycles_were_stopped;
    } state;
};

void pmu_init(struct pmu *pmu, const struct npu_system *system,
              const struct npu_activity *activity);
void pmu_clear(struct pmu *pmu);
void pmu_reset(struct pmu *pmu, uint64_t now);

/* The offset is from PMCR. */
uint32_t pmu_read(struct pmu *pmu, uint32_t offset, uint64_t now);
void pmu_write(struct pmu *pmu, uint32_t offset, uint32_t value, uint64_t now);

/* Call whenever the NPU has started or stopped, or its clock gate has changed. */
void pmu_follow(struct pmu *pmu, bool clocked, uint64_t now);

#endif
