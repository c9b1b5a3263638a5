/* QEMU has no NPU. So its registers are RAM here, and they move on whenever the sampler yields. */
#include "scripted_npu.h"

#include "../../../firmware/src/registers.h"
#include "ethosu_driver.h"
#include "npuprof.h"

#define CHOSEN_EVENTS 3u
#define U55_128 7u
#define CYCLES_IN_A_STEP 23u

static volatile uint32_t registers[REG_PMU + PMU_EVENTS + COMMON_COUNTERS];
static volatile uint32_t *const cycles = &registers[REG_PMU + PMU_CYCLES];
static struct ethosu_driver driver = {.dev.reg = registers};
static uint32_t kernel, kernel_start;

struct ethosu_driver *ethosu_reserve_driver(void)
{
    registers[REG_CONFIG] = U55_128;
    return &driver;
}

int ethosu_request_power(struct ethosu_driver *drv)
{
    drv->power_request_counter++;
    return 0;
}

void ethosu_release_power(struct ethosu_driver *drv)
{
    drv->power_request_counter--;
}

int ethosu_invoke_async(struct ethosu_driver *drv, const void *custom_data_ptr,
                        int custom_data_size, uint64_t *base_addr, const size_t *base_addr_size,
                        int num_base_addr, void *user_arg)
{
    drv->job = (struct ethosu_job){custom_data_ptr,    custom_data_size,    num_base_addr,
                                   base_addr,          base_addr_size,      user_arg,
                                   ETHOSU_JOB_RUNNING, ETHOSU_JOB_RESULT_OK};
    kernel = kernel_start = *cycles = 0;
    registers[REG_QREAD] = 0;
    registers[REG_STATUS] = STATUS_RUNNING;
    return 0;
}

void npuprof_yield(void)
{
    *cycles += CYCLES_IN_A_STEP;
    for (uint32_t i = 0; i < CHOSEN_EVENTS; i++)
        registers[REG_PMU + PMU_COUNTS + i] = *cycles / 4;
    while (*cycles - kernel_start >= SCRIPT->kernels[kernel].cycles) {
        kernel_start += SCRIPT->kernels[kernel].cycles;
        registers[REG_QREAD] = SCRIPT->kernels[kernel].offset + 4;
        if (++kernel == SCRIPT->kernel_count) {
            *cycles = kernel_start;
            registers[REG_STATUS] = 0;
            registers[REG_PMU + PMU_OVERFLOWS] = 0;
            driver.job.state = ETHOSU_JOB_DONE;
            return;
        }
    }
}

int ethosu_wait(struct ethosu_driver *drv, bool block)
{
    while (block && drv->job.state == ETHOSU_JOB_RUNNING)
        npuprof_yield();
    drv->job.state = ETHOSU_JOB_IDLE;
    return 0;
}

int ethosu_invoke_v3(struct ethosu_driver *drv, const void *custom_data_ptr, int custom_data_size,
                     uint64_t *base_addr, const size_t *base_addr_size, int num_base_addr,
                     void *user_arg)
{
    ethosu_invoke_async(drv, custom_data_ptr, custom_data_size, base_addr, base_addr_size,
                        num_base_addr, user_arg);
    return ethosu_wait(drv, true);
}
