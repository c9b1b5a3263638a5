/* Ready parts for a struct npuprof_port on a Cortex-M. They need no CMSIS or device header, and
 * must run privileged. */
#ifndef NPUPROF_CORTEX_M_H
#define NPUPROF_CORTEX_M_H

#include "npuprof.h"

#ifdef __cplusplus
extern "C" {
#endif

#if NPUPROF_ENABLE

/* clock.c. Each starts a cycle counter, without zeroing it, and makes it port->cpu_clock. If the
 * counter does not tick, it returns false and leaves the port alone. */
bool npuprof_use_pmu_clock(struct npuprof_port *port); /* Armv8.1-M only: it faults elsewhere */
bool npuprof_use_dwt_clock(struct npuprof_port *port);
bool npuprof_use_cpu_clock(struct npuprof_port *port); /* whichever of the two this core has */

/* The register that the port's clock reads, if that is one of these two; otherwise NULL. */
const volatile uint32_t *npuprof_clock_register(const struct npuprof_port *port);

/* Samplers, for port.set_timer. Each needs port.context to be the struct npuprof. */

/* ../driver/npuprof_invoke.c, which takes no timer: it samples while ethosu_invoke_v3 waits.
 * Periods are in NPU cycles, or in those of `clock` if one is given. */
void npuprof_polling_set_timer(void *profiler, uint32_t first, uint32_t period);
void npuprof_polling_set_clock(uint32_t (*clock)(void *profiler));

/* Called again and again while that sampler waits. It is weak and empty: under an RTOS, define it
 * to let other threads run. */
void npuprof_yield(void);

/* tick_sampler.c, for a timer that the program already has: call npuprof_tick from its interrupt.
 * The timer's own period is the sampling period. */
void npuprof_tick_set_timer(void *profiler, uint32_t first, uint32_t period);
void npuprof_tick(void);

/* systick_sampler.c, which defines SysTick_Handler. Periods are in CPU cycles, from 256 to 2^24. It
 * follows one NPU at a time: the one whose job began last. */
void npuprof_systick_set_timer(void *profiler, uint32_t first, uint32_t period);

#else

/* No counter is started, no handler is taken, and the driver waits as it always does. */
static inline bool npuprof_use_cpu_clock(struct npuprof_port *port)
{
    (void)port;
    return false;
}
#define npuprof_use_pmu_clock npuprof_use_cpu_clock
#define npuprof_use_dwt_clock npuprof_use_cpu_clock

static inline void npuprof_polling_set_timer(void *profiler, uint32_t first, uint32_t period)
{
    (void)profiler;
    (void)first;
    (void)period;
}
#define npuprof_systick_set_timer npuprof_polling_set_timer
#define npuprof_tick_set_timer npuprof_polling_set_timer
#define npuprof_tick() ((void)0)
#define npuprof_polling_set_clock(clock) ((void)(clock))

#endif

#ifdef __cplusplus
}
#endif

#endif
