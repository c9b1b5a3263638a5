/* One call of the driver's invoke, on its way through the wrapper. Private. */
#ifndef NPUPROF_INVOKE_H
#define NPUPROF_INVOKE_H

#include "npuprof_ethosu.h"

/* Arm's and IAR's linkers wrap a function by these names, and need no flag for it. */
#if (defined(__ARMCC_VERSION) || defined(__ICCARM__)) && !defined(__wrap_ethosu_invoke_v3)
#define __wrap_ethosu_invoke_v3 $Sub$$ethosu_invoke_v3
#define __real_ethosu_invoke_v3 $Super$$ethosu_invoke_v3
#endif

#ifdef __ICCARM__
#define NPUPROF_WEAK __weak
#else
#define NPUPROF_WEAK __attribute__((weak))
#endif

int __real_ethosu_invoke_v3(struct ethosu_driver *drv, const void *payload, int payload_bytes,
                            uint64_t *bases, const size_t *sizes, int regions, void *user_arg);
int __wrap_ethosu_invoke_v3(struct ethosu_driver *drv, const void *payload, int payload_bytes,
                            uint64_t *bases, const size_t *sizes, int regions, void *user_arg);

struct npuprof_call {
    struct ethosu_driver *drv;
    const void *payload;
    int payload_bytes;
    uint64_t *bases;
    const size_t *sizes; /* without them, drivers before 1.0.0 maintain the whole cache */
    int regions;
    void *user_arg;
};

/* Each returns what the driver does. After the second, call ethosu_wait. */
static inline int npuprof_call_whole(const struct npuprof_call *call)
{
    return __real_ethosu_invoke_v3(call->drv, call->payload, call->payload_bytes, call->bases,
                                   call->sizes, call->regions, call->user_arg);
}

static inline int npuprof_call_start(const struct npuprof_call *call)
{
    return ethosu_invoke_async(call->drv, call->payload, call->payload_bytes, call->bases,
                               call->sizes, call->regions, call->user_arg);
}

/* Yields, and then tells whether that struct ethosu_driver still awaits its job's interrupt. */
bool npuprof_job_goes_on(void *drv);

/* Only in the single file, which measures the job itself. */
int npuprof_call_measured(const struct npuprof_call *call);

#endif
