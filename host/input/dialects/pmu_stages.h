/* The lines of the report that pmu_report.h reads. */
#ifndef NPUPROF_INPUT_DIALECTS_PMU_STAGES_H
#define NPUPROF_INPUT_DIALECTS_PMU_STAGES_H

#include "input/log/event_names.h"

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

#endif
