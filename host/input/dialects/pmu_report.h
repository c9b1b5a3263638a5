/* The report that Zephyr's sample, Arm's core software and ExecuTorch each print a part of. */
#ifndef NPUPROF_INPUT_DIALECTS_PMU_REPORT_H
#define NPUPROF_INPUT_DIALECTS_PMU_REPORT_H

#include "input/dialects/operators.h"

#define EXECUTORCH_DIALECT "executorch"

/* The order in which it prints. A line out of order starts the next report. */
enum stage {
    STAGE_INFERENCES = 1,
    STAGE_DELEGATIONS,
    STAGE_OPERATOR_HEADER,
    STAGE_OPERATORS,
    STAGE_INPUT_COPIES,
    STAGE_OUTPUT_COPIES,
    STAGE_OPERATOR_TOTAL,
    STAGE_RUNTIME,
    STAGE_WAIT,
    STAGE_PMU_HEADER,
    STAGE_DEVICES,
    STAGE_CYCLES,
    STAGE_COUNTER_0,
    STAGE_LATE_CYCLES = STAGE_COUNTER_0 + MAX_NUMBERED_COUNTERS,
    STAGE_DELEGATES,
    STAGE_EVENT_LIST,
};

struct block *pmu_report_block(struct log *log, const struct match *match, int stage);

/* For a stage that has any number of lines. */
struct block *pmu_report_block_again(struct log *log, const struct match *match, int stage);

/* Returns the total, unless a "(N per inference)" behind it disagrees. */
double executorch_check_total(struct block *block, struct match *match, double total);
void executorch_finish(struct log *log, struct block *block);

void core_software_finish(struct log *log, struct block *block);

#endif
