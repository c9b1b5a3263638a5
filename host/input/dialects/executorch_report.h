/* What ExecuTorch adds to a PMU report, and how a report of its runner is settled. */
#ifndef NPUPROF_INPUT_DIALECTS_EXECUTORCH_REPORT_H
#define NPUPROF_INPUT_DIALECTS_EXECUTORCH_REPORT_H

#include "input/dialects/operators.h"
#include "input/dialects/pmu_stages.h"

#define EXECUTORCH_DIALECT "executorch"

struct runner_report {
    GStrv event_list;
    struct counters device_events; /* the number of each counter's event */
    double implied_inferences;
    bool per_inference, cycles_overflowed, has_device;
};

struct simulator {
    bool is_fast;
};

struct runner_report *runner_report_of(struct block *block);
struct simulator *simulator_of(struct log *log);

/* Marks the block as the runner's, and returns it. */
struct block *executorch_claim(struct block *block);

/* Returns the total, unless a "(N per inference)" behind it disagrees. */
double executorch_check_total(struct block *block, struct match *match, double total);
void executorch_finish(struct log *log, struct block *block);

#endif
