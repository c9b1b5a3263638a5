#include "ethosu_driver.h"

#include "../../../format/stream.h"
#include "board_layout.h"
#include "npu_registers.h"

#define REGISTER(drv, offset) (((volatile uint32_t *)(drv)->dev.reg)[(offset) / 4])
#define WEAK __attribute__((weak))
#define UNUSED __attribute__((unused))
#define ALIGNMENT 16
#define FAST_REGION 2

static const struct board_settings *const settings = (const void *)BOARD_SETTINGS;
static struct ethosu_driver *drivers;

WEAK void ethosu_inference_begin(UNUSED struct ethosu_driver *drv, UNUSED void *user_arg) {}

WEAK void ethosu_inference_end(UNUSED struct ethosu_driver *drv, UNUSED void *user_arg) {}

WEAK void ethosu_flush_dcache(UNUSED const uint64_t *base_addr, UNUSED const size_t *base_addr_size,
                              UNUSED int num_base_addr)
{
}

WEAK void ethosu_invalidate_dcache(UNUSED const uint64_t *base_addr,
                                   UNUSED const size_t *base_addr_size, UNUSED int num_base_addr)
{
}

WEAK void *ethosu_semaphore_create(void)
{
    return NULL;
}

WEAK int ethosu_semaphore_take(UNUSED void *sem, UNUSED uint64_t timeout)
{
    return ((volatile struct board_device *)BOARD_DEVICE)->wait ? 0 : -1;
}

WEAK int ethosu_semaphore_give(UNUSED void *sem)
{
    return 0;
}

static void command(struct ethosu_driver *drv, uint32_t bits)
{
    REGISTER(drv, NPU_CMD) = bits | (drv->power_request_counter ? 0 : NPU_CMD_GATES);
}

static void spend_on_cache(void)
{
    if (settings->cache_cycles)
        ((volatile struct board_device *)BOARD_DEVICE)->spend = settings->cache_cycles;
}

static void invalidate_cache(const struct ethosu_job *job)
{
    ethosu_invalidate_dcache(job->base_addr, job->base_addr_size, job->num_base_addr);
    spend_on_cache();
}

static void forget_job(struct ethosu_driver *drv)
{
    drv->job = (struct ethosu_job){0};
}

int ethosu_soft_reset(struct ethosu_driver *drv)
{
    REGISTER(drv, NPU_RESET) = 1;
    command(drv, 0);
    return 0;
}

int ethosu_init(struct ethosu_driver *drv, void *base_address, const void *fast_memory,
                size_t fast_memory_size, UNUSED uint32_t secure_enable,
                UNUSED uint32_t privilege_enable)
{
    *drv = (struct ethosu_driver){.dev.reg = base_address,
                                  .fast_memory = (uintptr_t)fast_memory,
                                  .fast_memory_size = fast_memory_size,
                                  .next = drivers};
    drv->semaphore = ethosu_semaphore_create();
    drivers = drv;
    return ethosu_soft_reset(drv);
}

int ethosu_request_power(struct ethosu_driver *drv)
{
    return ++drv->power_request_counter == 1 ? ethosu_soft_reset(drv) : 0;
}

void ethosu_release_power(struct ethosu_driver *drv)
{
    if (drv->power_request_counter && !--drv->power_request_counter)
        command(drv, 0);
}

struct ethosu_driver *ethosu_reserve_driver(void)
{
    struct ethosu_driver *drv = drivers;

    while (drv && drv->reserved)
        drv = drv->next;
    if (drv)
        drv->reserved = true;
    return drv;
}

void ethosu_release_driver(struct ethosu_driver *drv)
{
    if (ethosu_wait(drv, false) == 1) {
        drv->power_request_counter = 0;
        ethosu_soft_reset(drv);
        forget_job(drv);
    }
    drv->reserved = false;
}

void ethosu_irq_handler(struct ethosu_driver *drv)
{
    command(drv, NPU_CMD_CLEAR_IRQ);
    if (drv->job.result == ETHOSU_JOB_RESULT_TIMEOUT)
        return;
    uint32_t outcome = REGISTER(drv, NPU_STATUS) &
                       (NPU_STATUS_BUS_FAULT | NPU_STATUS_PARSE_ERROR | NPU_STATUS_END_REACHED);
    if (outcome != NPU_STATUS_END_REACHED)
        drv->job.result = ETHOSU_JOB_RESULT_ERROR;
    drv->job.state = ETHOSU_JOB_DONE;
    ethosu_semaphore_give(drv->semaphore);
}

static bool start(struct ethosu_driver *drv, const uint32_t *words, uint32_t count)
{
    struct ethosu_job *job = &drv->job;
    uint32_t addresses = (uintptr_t)words;

    for (int i = 0; i < job->num_base_addr; i++)
        addresses |= (uint32_t)job->base_addr[i];
    if (addresses % ALIGNMENT)
        return false;
    ethosu_flush_dcache(job->base_addr, job->base_addr_size, job->num_base_addr);
    spend_on_cache();
    ethosu_request_power(drv);
    job->state = ETHOSU_JOB_RUNNING;
    if (!settings->dead_hooks)
        ethosu_inference_begin(drv, job->user_arg);
    REGISTER(drv, NPU_QBASE) = (uintptr_t)words;
    REGISTER(drv, NPU_QSIZE) = count * 4;
    for (int i = 0; i < job->num_base_addr; i++)
        REGISTER(drv, NPU_BASEP + 8 * i) = (uint32_t)job->base_addr[i];
    command(drv, NPU_CMD_RUN);
    return true;
}

/* Only some of Arm's drivers take COP2. They check both of its lengths. */
static bool follow_entries(struct ethosu_driver *drv, const uint32_t *at, const uint32_t *end)
{
    if (at + NPUPROF_COP2_FIRST_ENTRY + at[NPUPROF_COP2_BYTES] / 4 != end)
        return false;
    for (at += NPUPROF_COP2_FIRST_ENTRY; at < end;) {
        const uint32_t *body = at + NPUPROF_ENTRY_BODY, *commands = body + 1 + *body / 4;
        bool is_stream = at[NPUPROF_ENTRY_TYPE] == NPUPROF_ENTRY_TYPE_STREAM;

        at = body + at[NPUPROF_ENTRY_BYTES] / 4;
        if (at > end || (is_stream && !start(drv, commands, (uint32_t)(at - commands))))
            return false;
    }
    return true;
}

/* Like Arm's driver, it reads on after starting the NPU, and fails on what it finds there. */
static bool follow_actions(struct ethosu_driver *drv)
{
    const uint32_t *at = drv->job.custom_data_ptr;
    const uint32_t *end = at + drv->job.custom_data_size / 4;

    if (*at == NPUPROF_COP2)
        return follow_entries(drv, at, end);
    if (drv->job.custom_data_size % 4 || *at++ != NPUPROF_COP1)
        return false;
    while (at < end) {
        uint32_t action = *at++;

        if ((action & 0xff) == NPUPROF_ACTION_CONFIG) {
            if ((*at ^ REGISTER(drv, NPU_CONFIG)) & 0xf000000fu) /* the product and its MACs */
                return false;
            at += 2;
        } else if ((action & 0xff) == NPUPROF_ACTION_STREAM) {
            if (!start(drv, at, npuprof_action_words(action)))
                return false;
            at += npuprof_action_words(action);
        } else if ((action & 0xff) != NPUPROF_ACTION_PADDING) {
            return false;
        }
    }
    return true;
}

int ethosu_invoke_async(struct ethosu_driver *drv, const void *custom_data_ptr,
                        int custom_data_size, uint64_t *base_addr, const size_t *base_addr_size,
                        int num_base_addr, void *user_arg)
{
    if (drv->job.state != ETHOSU_JOB_IDLE)
        return -1;
    if (drv->fast_memory && num_base_addr > FAST_REGION) {
        if (base_addr_size[FAST_REGION] > drv->fast_memory_size)
            return -1;
        base_addr[FAST_REGION] = drv->fast_memory;
    }
    drv->job = (struct ethosu_job){.custom_data_ptr = custom_data_ptr,
                                   .custom_data_size = custom_data_size,
                                   .num_base_addr = num_base_addr,
                                   .base_addr = base_addr,
                                   .base_addr_size = base_addr_size,
                                   .user_arg = user_arg};
    if (follow_actions(drv))
        return 0;
    forget_job(drv);
    return -1;
}

int ethosu_wait(struct ethosu_driver *drv, bool block)
{
    struct ethosu_job *job = &drv->job;

    if (job->state == ETHOSU_JOB_IDLE)
        return -2;
    if (job->state == ETHOSU_JOB_RUNNING && !block)
        return 1;
    if (settings->invalidates_early)
        invalidate_cache(job);
    while (job->state == ETHOSU_JOB_RUNNING && job->result == ETHOSU_JOB_RESULT_OK)
        if (ethosu_semaphore_take(drv->semaphore, ETHOSU_SEMAPHORE_WAIT_FOREVER) < 0)
            job->result = ETHOSU_JOB_RESULT_TIMEOUT;
    if (!settings->invalidates_early)
        invalidate_cache(job);
    if (!settings->dead_hooks)
        ethosu_inference_end(drv, job->user_arg);
    ethosu_release_power(drv);

    bool failed = job->result != ETHOSU_JOB_RESULT_OK;
    if (failed)
        ethosu_soft_reset(drv);
    forget_job(drv);
    return failed ? -1 : 0;
}

int ethosu_invoke_v3(struct ethosu_driver *drv, const void *custom_data_ptr, int custom_data_size,
                     uint64_t *base_addr, const size_t *base_addr_size, int num_base_addr,
                     void *user_arg)
{
    int result = ethosu_invoke_async(drv, custom_data_ptr, custom_data_size, base_addr,
                                     base_addr_size, num_base_addr, user_arg);

    return result < 0 ? result : ethosu_wait(drv, true);
}
