/* What the monitor's files share. */
#ifndef NPUPROF_EXECUTORCH_MONITOR_H
#define NPUPROF_EXECUTORCH_MONITOR_H

#include "../common/adapter.h"

#if __has_include(<RTE_Components.h>)
#include <RTE_Components.h>
#endif

/* ExecuTorch's CMake files define ETHOSU where there is an NPU. CMSIS packs do not. */
#if NPUPROF_ENABLE && (defined(ETHOSU) || !NPUPROF_ANY_PRODUCT || defined(ETHOSU_MULTI_VARIANT) || \
                       defined(RTE_ETHOS_U_CORE_DRIVER))
#define NPUPROF_MONITOR 1
#else
#define NPUPROF_MONITOR 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct npuprof_copies {
    uint64_t calls, bytes;
    uint64_t cycles; /* if they were timed */
};

/* Calls of the back end. */
struct npuprof_calls {
    uint64_t count, cycles;
    struct npuprof_copies copies[2]; /* by enum npuprof_copy */
};

/* The back end's work and the NPU's, for one delegate or for all. */
struct npuprof_work {
    struct npuprof_calls calls;
    const struct npuprof_npu *npu;            /* that ran the jobs; NULL if there were none */
    bool has_counters;                        /* the jobs all counted that NPU's events, in full */
    bool clock_may_have_wrapped;              /* within a job */
    uint64_t tally[3 + NPUPROF_MAX_COUNTERS]; /* room for a struct npuprof_tally */
};

/* All that was seen from StartMeasurements to StopMeasurements. */
struct npuprof_measurement {
    uint32_t inferences;
    uint32_t lost_jobs;
    uint64_t cpu_cycles;
    struct npuprof_work all;
};

/* monitor.c */
void npuprof_monitor_start(void);
void npuprof_monitor_see_clock(void);
void npuprof_monitor_stop(uint32_t inferences);
void npuprof_monitor_time_copy(size_t bytes, uint32_t cycles);

/* delegates.c. A delegate is known by its command stream. */
void npuprof_add_calls(struct npuprof_calls *sum, const struct npuprof_calls *more);
/* Adds the work of the n-th delegate of this measurement, or of all. False if there is no such. */
#define NPUPROF_ALL_DELEGATES UINT32_MAX
bool npuprof_add_work(struct npuprof_work *work, uint32_t delegate);
/* Keeps room for the first inference and delegate, which streams would otherwise take. */
void npuprof_reserve_regions(void);
/* Moves the delegates' work into regions, inside an inference unless `measurement` is NULL. */
void npuprof_book_work(const struct npuprof_measurement *measurement);

/* text_report.c */
void npuprof_print_text_report(const struct npuprof_measurement *measurement);

/* arm_perf_monitor.cpp */
void npuprof_log_info(const char *line);
void npuprof_log_error(const char *line);

#ifdef __cplusplus
}
#endif

#endif
