/* Samples from SysTick, for programs that do not use it themselves. It is also the pattern for any
 * other timer: one delay that varies, then a fixed period. */
#include "npuprof_cortex_m.h"

#include "system_registers.h"

/* A build that compiles the whole folder gets the handler only if its settings ask for it. */
#define IS_SYSTICK_systick 1
#define IS_SYSTICK_polling 0
#define IS_SYSTICK_tick 0
#define IS_SYSTICK_none 0
#define PASTE(prefix, word) prefix##word
#define IS_SYSTICK(word) PASTE(IS_SYSTICK_, word)
#ifdef NPUPROF_SAMPLER
#define IS_WANTED IS_SYSTICK(NPUPROF_SAMPLER)
#elif defined(NPUPROF_MODE)
#define IS_WANTED 0
#else
#define IS_WANTED 1
#endif

#if NPUPROF_ENABLE && IS_WANTED

/* Added to every first delay, so that the period is in place before the delay runs out. */
#define SET_UP_CYCLES 64u
/* The program gets at least this many cycles between two samples. */
#define MIN_GAP 128u

void SysTick_Handler(void);

static struct npuprof *volatile sampled;

static uint32_t reload_for(uint32_t cycles)
{
    return (cycles < SYSTICK_MAX_PERIOD ? cycles : SYSTICK_MAX_PERIOD) - 1;
}

void npuprof_systick_set_timer(void *profiler, uint32_t first, uint32_t period)
{
    if (!period && profiler != sampled)
        return;
    SYSTICK_CONTROL = 0;
    ICSR = ICSR_UNPEND_SYSTICK;
    sampled = period ? profiler : NULL;
    if (!period)
        return;
    SYSTICK_RELOAD = reload_for(first + SET_UP_CYCLES);
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_RUN_ON_CPU_CLOCK_AND_INTERRUPT;
    /* The counter takes the first delay on its next tick; the read makes that tick pass. */
    (void)SYSTICK_VALUE;
    SYSTICK_RELOAD = reload_for(period > 2 * MIN_GAP ? period : 2 * MIN_GAP);
}

void SysTick_Handler(void)
{
    struct npuprof *profiler = sampled;

    if (profiler)
        npuprof_sample(profiler);
    /* A period that is too short for the sample starts again from here. */
    if (SYSTICK_VALUE < MIN_GAP || ICSR & ICSR_SYSTICK_PENDING) {
        SYSTICK_VALUE = 0;
        ICSR = ICSR_UNPEND_SYSTICK;
    }
}

#endif
