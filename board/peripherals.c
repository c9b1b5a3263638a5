#include "peripherals.h"

#include <stddef.h>
#include <stdio.h>

#include "machine.h"

#define DEVICE(name) offsetof(struct board_device, name)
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

static uint64_t cpu_clock(const struct board *board)
{
    if (board->options->faults[FAULT_STOPPED_CPU_CLOCK])
        return 0;
    if (board->options->switches[SWITCH_CPU_CLOCK_SLEEPS])
        return board->now - board->peripherals.cycles_asleep;
    return board->now;
}

static uint64_t systick_due(const struct board *board)
{
    return CORE(board, SYSTICK_CTRL) & SYSTICK_INTERRUPT ? board->peripherals.systick.due : NEVER;
}

uint64_t next_interrupt_time(const struct board *board)
{
    const struct peripherals *peripherals = &board->peripherals;
    uint64_t time = MIN(peripherals->timer.due, systick_due(board));

    if (board->options->faults[FAULT_DEAD_TIMER])
        time = NEVER;
    for (int i = 0; i < board->options->npu_count; i++)
        time = MIN(time, npu_device_interrupt_time(board->npus[i]));
    return peripherals->timer_forced ? 0 : time;
}

/* Moves on to the first tick after `now`: those that were missed merge into one. */
static void rearm(struct timer *timer, uint64_t now)
{
    if (timer->due > now)
        return;
    timer->due = timer->period ? now + timer->period - (now - timer->due) % timer->period : NEVER;
}

unsigned take_interrupt(struct board *board)
{
    struct peripherals *peripherals = &board->peripherals;

    /* Of equal priorities, a real core takes the lowest vector first. */
    bool systick_goes_first =
        board->options->faults[FAULT_TAIL_CHAINING] && systick_due(board) <= board->now;

    for (int i = 0; i < board->options->npu_count && !systick_goes_first; i++)
        if (npu_device_interrupt_time(board->npus[i]) <= board->now)
            return BOARD_VECTOR_NPU + i;
    if (peripherals->timer_forced || peripherals->timer.due <= board->now) {
        peripherals->timer_forced = false;
        rearm(&peripherals->timer, board->now);
        return BOARD_VECTOR_TIMER;
    }
    if (systick_due(board) > board->now)
        return 0;
    rearm(&peripherals->systick, board->now);
    return BOARD_VECTOR_SYSTICK;
}

bool sleep_until_interrupt(struct board *board)
{
    uint64_t interrupt = next_interrupt_time(board), timeout = NEVER;
    uint64_t fell_asleep = board->now;

    for (int i = 0; i < board->options->npu_count; i++)
        timeout = MIN(timeout, npu_device_timeout_time(board->npus[i]));
    if (!board->interrupted && MIN(interrupt, timeout) == NEVER)
        set_error(&board->error, "the firmware waits for an interrupt that cannot come");
    else if (!board->interrupted)
        board->now = MAX(board->now, MIN(interrupt, timeout));
    board->peripherals.cycles_asleep += board->now - fell_asleep;
    board->interrupted = false;
    return board->now < timeout;
}

uint32_t board_device_read(struct board *board, uint32_t offset)
{
    if (offset == DEVICE(clock))
        return (uint32_t)cpu_clock(board) + board->options->faults[FAULT_CPU_CLOCK_START];
    return offset == DEVICE(wait) && sleep_until_interrupt(board);
}

static void print(struct board *board, uint32_t bytes)
{
    const void *text = memory_at(&board->memory, board->peripherals.text, bytes);

    if (text)
        fwrite(text, 1, bytes, stdout);
    else
        set_error(&board->error, "the firmware prints from 0x%08x, where there is no memory",
                  board->peripherals.text);
}

void board_device_write(struct board *board, uint32_t offset, uint32_t value)
{
    struct peripherals *peripherals = &board->peripherals;

    switch (offset) {
    case DEVICE(text):
        peripherals->text = value;
        break;
    case DEVICE(text_bytes):
        print(board, value);
        break;
    case DEVICE(exit):
        board->exited = true;
        board->exit_status = (int)value;
        break;
    case DEVICE(timer_period):
        peripherals->timer.period = value;
        break;
    case DEVICE(timer_first):
        peripherals->timer.due = value ? board->now + value : NEVER;
        break;
    case DEVICE(spend):
        board->now += value;
        break;
    default:
        break;
    }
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
