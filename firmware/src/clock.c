/* The CPU's clock, and whether it runs while the CPU sleeps.
 *
 * The NPU's cycle counter runs all through a job. So once the two clocks have been compared with
 * the CPU awake, every job shows whether the CPU's has kept up. */
#include "internal.h"

/* Some hundreds of cycles, which gives the ratio of the clocks within a few percent. */
#define READINGS 32
/* A wait that is shorter than this share of its job was not timed. The host has the same rule. */
#define MIN_WAIT_PERCENT 80

OUT_OF_LINE uint32_t npuprof_cpu_clock(const struct npuprof *profiler)
{
    return cpu_clock(profiler);
}

void npuprof_leave_out(struct npuprof *profiler, uint32_t started)
{
    uint32_t spent = npuprof_cpu_clock(profiler) - started;

    if (profiler->takes_timestamps)
        profiler->left_out += spent;
    else
        profiler->clock_seen += spent;
}

void npuprof_compare_clocks(struct npuprof *profiler)
{
    volatile uint32_t *pmu = profiler->pmu;

    pmu[PMU_CONTROL] = PMU_CONTROL_ON;
    pmu[PMU_CYCLES_CONFIG] = 0;
    pmu[PMU_ENABLE] = PMU_CYCLES_BIT;
    pmu[PMU_CONTROL] = PMU_CONTROL_ON_AND_ZERO;
    uint32_t started = npuprof_cpu_clock(profiler);
    for (int reading = 0; reading < READINGS; reading++) {
        profiler->awake_npu_cycles = pmu[PMU_CYCLES];
        profiler->awake_cpu_cycles = npuprof_cpu_clock(profiler) - started;
    }
}

uint64_t npuprof_least_wait(const struct npuprof *profiler, uint64_t npu_cycles,
                            uint64_t idle_cycles)
{
    uint64_t least = idle_cycles + npu_cycles * MIN_WAIT_PERCENT / 100;
    uint32_t cpu_rate = profiler->config.cpu_hz, npu_rate = profiler->config.npu_hz;

    if (!cpu_rate || !npu_rate) {
        cpu_rate = profiler->awake_cpu_cycles;
        npu_rate = profiler->awake_npu_cycles;
    }
    if (!cpu_rate || !npu_rate)
        return least;
    /* In two parts, so that neither product overflows. */
    return least / npu_rate * cpu_rate + least % npu_rate * cpu_rate / npu_rate;
}
