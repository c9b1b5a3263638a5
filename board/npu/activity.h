/* All that one NPU has done since the board started: what its PMU and the truth both count. */
#ifndef BOARD_NPU_ACTIVITY_H
#define BOARD_NPU_ACTIVITY_H

#include "npu/plan.h"

/* Times are NPU cycles since the board started. */
struct npu_activity {
    struct counts finished; /* by jobs that have ended; COUNT_IDLE stays 0 */
    bool running;
    uint64_t started;
    uint64_t stuck_after; /* cycles into the job at which it makes no more progress */
    struct plan plan;
};

static inline uint64_t activity_progress(const struct npu_activity *activity, uint64_t now)
{
    return MIN(now - activity->started, activity->stuck_after);
}

static inline uint64_t activity_value(const struct npu_activity *activity,
                                      const struct formula *formula, uint64_t now)
{
    uint64_t value = formula_value(formula, &activity->finished);
    uint64_t this_job = activity->running ? now - activity->started : 0;

    for (unsigned i = 0; i < formula->length; i++) {
        if (formula->quantities[i] == COUNT_ACTIVE)
            value += formula->factor * this_job;
        if (formula->quantities[i] == COUNT_IDLE)
            value += formula->factor * (now - activity->finished.of[COUNT_ACTIVE] - this_job);
    }
    if (activity->running)
        value += plan_value(&activity->plan, formula, activity_progress(activity, now));
    return value;
}

#endif
