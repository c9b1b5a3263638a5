/* Reads a job out of Arm's driver, in any of its layouts since release 22.05. */
#include "adapter.h"

#include <string.h>

#if NPUPROF_ENABLE

/* ExecuTorch's runner is also built for boards with no NPU. */
#if __has_include(<ethosu_driver.h>)
#include "../driver/npuprof_ethosu.h"

struct ethosu_device;

/* `dev` starts with the registers' address. Until May 2024 it was behind an opaque pointer. */
volatile void *npuprof_adapter_registers(const struct ethosu_driver *driver)
{
    void *first;

    memcpy(&first, &driver->dev, sizeof first);
    if (_Generic(driver->dev, struct ethosu_device * : true, default : false))
        memcpy(&first, first, sizeof first);
    return first;
}

void npuprof_adapter_job_begin(struct ethosu_driver *driver)
{
    const struct npuprof_listener *listener = npuprof_adapter.listener;
    struct npuprof_npu *npu = npuprof_adapter_npu(driver);
    const void *payload = driver->job.custom_data_ptr;
    size_t bytes = (size_t)driver->job.custom_data_size;

    if (!listener)
        return;
    /* The isolated NPU's invoke was announced already, and these may be its segments. */
    if (!npu)
        npu = npuprof_adapter_announce(driver, payload, bytes);
    else if (listener->before_job && !(npuprof_settings.isolation && npu == npuprof_adapter.npus))
        listener->before_job(payload, bytes);
    if (npu)
        npuprof_job_begin_at(&npu->profiler, payload, bytes, npuprof_adapter_now());
}

void npuprof_adapter_job_end(struct ethosu_driver *driver)
{
    npuprof_adapter_end_on(driver, npuprof_ethosu_succeeded(driver));
}
#else
volatile void *npuprof_adapter_registers(const struct ethosu_driver *driver)
{
    (void)driver;
    return NULL;
}
#endif

#endif
