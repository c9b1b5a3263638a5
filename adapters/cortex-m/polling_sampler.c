/* Samples while the driver waits for its job, by replacing its weak bare-metal semaphores. A
 * program that has semaphores of its own fails to link with this file, and needs a timer. */
#include "npuprof_cortex_m.h"

#if NPUPROF_ENABLE

/* The driver makes one for itself and one for each NPU. */
#define MAX_SEMAPHORES 9

/* Not from ethosu_driver.h: its releases differ here, in ways that the calling convention hides. */
void *ethosu_semaphore_create(void);
void ethosu_semaphore_destroy(void *handle);
int ethosu_semaphore_take(void *handle, uint64_t timeout);
int ethosu_semaphore_give(void *handle);

/* Two counts, each with one writer, since an interrupt gives while a thread takes. */
struct semaphore {
    volatile uint8_t given;
    uint8_t taken;
    bool in_use;
};

static struct semaphore semaphores[MAX_SEMAPHORES];

static struct {
    struct npuprof *profiler;
    uint32_t (*clock)(void *profiler);
    uint32_t due, period;
} poller;

void npuprof_polling_set_clock(uint32_t (*clock)(void *profiler))
{
    poller.clock = clock;
}

void npuprof_polling_set_timer(void *profiler, uint32_t first, uint32_t period)
{
    if (!period && profiler != poller.profiler)
        return;
    poller.profiler = period ? profiler : NULL;
    poller.period = period;
    if (period && poller.clock)
        poller.due = poller.clock(profiler) + first;
}

/* Whether a sample has fallen due since the last call. Any before it are skipped. */
static bool take_turn(void)
{
    if (!poller.profiler)
        return false;
    if (!poller.clock)
        return true;
    uint32_t late = poller.clock(poller.profiler) - poller.due;

    if (late > INT32_MAX)
        return false;
    poller.due += (late / poller.period + 1) * poller.period;
    return true;
}

void *ethosu_semaphore_create(void)
{
    for (struct semaphore *semaphore = semaphores; semaphore < semaphores + MAX_SEMAPHORES;
         semaphore++) {
        if (!semaphore->in_use) {
            semaphore->in_use = true;
            semaphore->taken = semaphore->given;
            return semaphore;
        }
    }
    return NULL;
}

void ethosu_semaphore_destroy(void *handle)
{
    if (handle)
        ((struct semaphore *)handle)->in_use = false;
}

/* Like the semaphore it replaces, it never times out. Unlike that one, it never sleeps. */
int ethosu_semaphore_take(void *handle, uint64_t timeout)
{
    struct semaphore *semaphore = handle;

    (void)timeout;
    /* A sample that fell due while the driver was starting the job would lose its phase. */
    (void)take_turn();
    while (semaphore->taken == semaphore->given)
        if (take_turn())
            npuprof_sample(poller.profiler);
    semaphore->taken++;
    return 0;
}

int ethosu_semaphore_give(void *handle)
{
    ((struct semaphore *)handle)->given++;
    return 0;
}

#endif
