/* What an adapter is told of jobs. Private: it is a header of its own only because TFLM's profiler
 * classes have members of these types. */
#ifndef NPUPROF_JOB_SUMS_H
#define NPUPROF_JOB_SUMS_H

#include "../../format/events.h"
#include "npuprof.h"

/* One job, or the sum of several. Zeroed, it is the sum of none. */
struct npuprof_sums {
    uint64_t npu_cycles, idle_cycles;
    uint64_t cpu_cycles; /* between the hooks */
    uint64_t counters[NPUPROF_MAX_COUNTERS];
    uint16_t events[NPUPROF_MAX_COUNTERS]; /* hardware numbers; both have `event_count` */
    uint32_t jobs;
    uint32_t lost_jobs;  /* failed or unmeasured, and in no other figure */
    uint8_t event_count; /* 0 if the jobs did not all count the same events in full */
    uint8_t overflowed;  /* bit n: counters[n] is too low */
    enum npuprof_product product;
    bool idle_unknown;
    bool cpu_cycles_unknown; /* the CPU's clock may have wrapped within a job */
};

/* Told of each job, inside the driver's hooks. Either function may be NULL. In isolated mode they
 * all count as lost, since segments are no jobs. */
struct npuprof_listener {
    void (*before_job)(void *context, const void *payload, size_t payload_bytes);
    void (*after_job)(void *context, const struct npuprof_sums *job);
    void *context;
    struct npuprof_listener *next;
};

#endif
