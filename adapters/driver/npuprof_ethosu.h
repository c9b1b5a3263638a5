/* Connects npuprof to Arm's Ethos-U core driver, release 22.05 or later.
 *
 * If nothing else in the program defines ethosu_inference_begin and ethosu_inference_end, compile
 * npuprof_ethosu.c, which does, and call npuprof_ethosu_attach. If an SDK already defines them,
 * leave that file out and call npuprof_ethosu_begin and npuprof_ethosu_end from the SDK's.
 */
#ifndef NPUPROF_ETHOSU_H
#define NPUPROF_ETHOSU_H

#include <string.h>

#include "ethosu_driver.h"
#include "npuprof.h"

/* How many drivers can be attached at once. Each takes two pointers of RAM. */
#ifndef NPUPROF_ETHOSU_MAX_NPUS
#define NPUPROF_ETHOSU_MAX_NPUS 2
#endif

#ifdef __cplusplus
extern "C" {
#endif

#if NPUPROF_ENABLE

/* Has `profiler` measure the jobs of `driver`, in place of any attached before.
 * Call it while the driver has no job. NPUPROF_ERROR_FULL beyond NPUPROF_ETHOSU_MAX_NPUS drivers.
 *
 * It shares an object file with the hooks, so calling it also draws them out of a static archive,
 * where the driver's weak, empty ones would otherwise win without a word. */
int npuprof_ethosu_attach(struct ethosu_driver *driver, struct npuprof *profiler);

/* The context attached to `driver`, or NULL. */
struct npuprof *npuprof_ethosu_attached(const struct ethosu_driver *driver);

#else

#define npuprof_ethosu_attach(driver, profiler)                                                    \
    ((void)sizeof(driver), (void)sizeof(profiler), npuprof_off())
#define npuprof_ethosu_attached(driver) ((void)sizeof(driver), (struct npuprof *)0)

#endif

/* The NPU's base address, with which `dev` starts. Until May 2024 `dev` was only a pointer. */
static inline volatile void *npuprof_ethosu_registers(const struct ethosu_driver *driver)
{
    const size_t dev_bytes = sizeof driver->dev;
    void *first;

    memcpy(&first, &driver->dev, sizeof first);
    if (dev_bytes == sizeof first)
        memcpy(&first, first, sizeof first);
    return first;
}

static inline void npuprof_ethosu_begin(struct npuprof *profiler,
                                        const struct ethosu_driver *driver)
{
    npuprof_job_begin(profiler, driver->job.custom_data_ptr, (size_t)driver->job.custom_data_size);
}

static inline bool npuprof_ethosu_succeeded(const struct ethosu_driver *driver)
{
    /* The driver's version macros stood still for years; this one came with job.result. */
#ifdef ETHOSU_SEMAPHORE_WAIT_FOREVER
    return driver->job.result == ETHOSU_JOB_RESULT_OK;
#else
    return !driver->status_error;
#endif
}

static inline void npuprof_ethosu_end(struct npuprof *profiler, const struct ethosu_driver *driver)
{
    npuprof_job_end(profiler, npuprof_ethosu_succeeded(driver));
}

#ifdef __cplusplus
}
#endif

#endif
