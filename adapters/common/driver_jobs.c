/* Reads a job out of Arm's driver, in any of its layouts since release 22.05. */
#include "jobs.h"

#include <string.h>

#if NPUPROF_ENABLE

enum npuprof_product npuprof_adapter_expected_product(void)
{
#if defined(ETHOSU85)
    return NPUPROF_PRODUCT_U85;
#elif defined(ETHOSU65)
    return NPUPROF_PRODUCT_U65;
#else
    return NPUPROF_PRODUCT_U55;
#endif
}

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
    npuprof_adapter_begin_on(driver, driver->job.custom_data_ptr,
                             (size_t)driver->job.custom_data_size);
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
