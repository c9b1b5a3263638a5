/* The Cortex-M's cycle counters and SysTick. */
#include "peripherals.h"

#include "machine.h"

#define CORE(board, offset) ((board)->peripherals.core[(offset) / 4])

enum {
    DWT_CTRL = 0x1000,
    DWT_CYCCNT = 0x1004,
    PMU_CCNTR = 0x307c,
    PMU_CNTENSET = 0x3c00,
    PMU_CTRL = 0x3e04,
    SYSTICK_CTRL = 0xe010,
    SYSTICK_LOAD = 0xe014,
    SYSTICK_VALUE = 0xe018,
    CPUID = 0xed00,
    ICSR = 0xed04,
    DEMCR = 0xedfc,

    DEMCR_TRACE_ENABLE = 1 << 24,
    PMU_CTRL_ZERO_CYCLES = 4,
    ICSR_UNPEND_SYSTICK = 1 << 25,
    ICSR_SYSTICK_PENDING = 1 << 26,
    SYSTICK_ENABLE = 1,
    SYSTICK_INTERRUPT = 2,
    SYSTICK_MASK = 0xffffff,
    CORTEX_M33_ID = 0x410fd213,
};

void peripherals_init(struct board *board)
{
    struct peripherals *peripherals = &board->peripherals;

    peripherals->timer.due = peripherals->systick.due = NEVER;
    peripherals->dwt.value = peripherals->pmu.value = board->options->faults[FAULT_CPU_CLOCK_START];
    CORE(board, CPUID) = CORTEX_M33_ID;
}

uint64_t cpu_clock(const struct board *board)
{
    if (board->options->faults[FAULT_STOPPED_CPU_CLOCK])
        return 0;
    if (board->options->switches[SWITCH_CPU_CLOCK_SLEEPS])
        return board->now - board->peripherals.cycles_asleep;
    return board->now;
}

uint64_t systick_due(const struct board *board)
{
    return CORE(board, SYSTICK_CTRL) & SYSTICK_INTERRUPT ? board->peripherals.systick.due : NEVER;
}

void rearm(struct timer *timer, uint64_t now)
{
    if (timer->due > now)
        return;
    timer->due = timer->period ? now + timer->period - (now - timer->due) % timer->period : NEVER;
}

static void update_counter(const struct board *board, struct cycle_counter *counter, bool enabled)
{
    if (enabled && CORE(board, DEMCR) & DEMCR_TRACE_ENABLE)
        counter->value += (uint32_t)(cpu_clock(board) - counter->seen);
    counter->seen = cpu_clock(board);
}

static void update_core(struct board *board)
{
    struct peripherals *peripherals = &board->peripherals;
    struct timer systick = peripherals->systick;

    update_counter(board, &peripherals->dwt, CORE(board, DWT_CTRL) & 1);
    update_counter(board, &peripherals->pmu,
                   CORE(board, PMU_CTRL) & 1 && CORE(board, PMU_CNTENSET) >> 31);
    CORE(board, DWT_CYCCNT) = peripherals->dwt.value;
    CORE(board, PMU_CCNTR) = peripherals->pmu.value;
    CORE(board, ICSR) = systick_due(board) <= board->now ? ICSR_SYSTICK_PENDING : 0;
    rearm(&systick, board->now);
    if (systick.due != NEVER)
        CORE(board, SYSTICK_VALUE) = (uint32_t)(systick.due - board->now - 1);
}

uint32_t core_read(struct board *board, uint32_t offset)
{
    update_core(board);
    return CORE(board, offset);
}

/* SysTick counts down what it holds, or from its reload value if that is 0. */
static void restart_systick(struct board *board)
{
    struct timer *systick = &board->peripherals.systick;
    uint64_t ticks = CORE(board, SYSTICK_VALUE) ? CORE(board, SYSTICK_VALUE) : systick->period;

    systick->due = CORE(board, SYSTICK_CTRL) & SYSTICK_ENABLE && ticks ? board->now + ticks : NEVER;
}

void core_write(struct board *board, uint32_t offset, uint32_t value)
{
    struct peripherals *peripherals = &board->peripherals;

    update_core(board);
    if (offset == PMU_CNTENSET)
        value |= CORE(board, offset);
    CORE(board, offset) = offset == SYSTICK_VALUE ? 0 : value;
    if (offset == DWT_CYCCNT)
        peripherals->dwt.value = value;
    if (offset == PMU_CCNTR)
        peripherals->pmu.value = value;
    if (offset == PMU_CTRL && value & PMU_CTRL_ZERO_CYCLES) {
        peripherals->pmu.value = 0;
        CORE(board, offset) &= ~PMU_CTRL_ZERO_CYCLES;
    }
    if (offset == ICSR && value & ICSR_UNPEND_SYSTICK)
        rearm(&peripherals->systick, board->now);
    if (offset == SYSTICK_LOAD)
        peripherals->systick.period = value & SYSTICK_MASK ? (value & SYSTICK_MASK) + 1 : 0;
    if (offset == SYSTICK_CTRL || offset == SYSTICK_VALUE)
        restart_systick(board);
}
