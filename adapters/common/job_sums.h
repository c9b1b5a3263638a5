/* What an adapter is told of jobs. Private: it is a header of its own only because TFLM's profiler
 * classes have members of these types. */
#ifndef NPUPROF_JOB_SUMS_H
#define NPUPROF_JOB_SUMS_H

#include "../../format/events.h"
#include "npuprof.h"

/* One job, or the sum of several. Zeroed, it is the sum of none. */
struct npuprof_sums {
    uint64_t npu_cycles;
    uint64_t counters[NPUPROF_MAX_COUNTERS];
    uint16_t events[NPUPROF_MAX_COUNTERS]; /* hardware numbers; both have `event_count` */
    uint32_t jobs;
    uint32_t lost_jobs;  /* failed or unmeasured, and in no other figure */
    uint8_t event_count; /* 0 if the jobs did not all count the same events in full */
    uint8_t overflowed;  /* bit n: counters[n] is too low */
    enum npuprof_product product;
};

/* Jobs are measured only while something listens. Any of the functions may be NULL. */
struct npuprof_listener {
    /* Inside the driver's hooks. In isolated mode the first is called once for each invoke. */
    void (*before_job)(const void *payload, size_t payload_bytes);
    void (*after_job)(void *context);
    bool (*may_flush)(void);
    void *context;
};

#endif
