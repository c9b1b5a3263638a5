/* CPU cycle counters. */
#include "npuprof_cortex_m.h"

#include "system_registers.h"

#if NPUPROF_ENABLE

/* A counter can take a few cycles to start. */
#define READINGS_TO_SEE_A_TICK 16

static uint32_t read_pmu(void *context)
{
    (void)context;
    return CPU_PMU_CYCLES;
}

static uint32_t read_dwt(void *context)
{
    (void)context;
    return DWT_CYCLES;
}

/* A core built without the counter, or one that forbids it in this security state, reads 0. */
static bool use_if_ticking(struct npuprof_port *port, uint32_t (*clock)(void *))
{
    uint32_t first = clock(NULL);

    for (int i = 0; i < READINGS_TO_SEE_A_TICK; i++) {
        if (clock(NULL) != first) {
            port->cpu_clock = clock;
            return true;
        }
    }
    return false;
}

bool npuprof_use_pmu_clock(struct npuprof_port *port)
{
    DEMCR |= DEMCR_TRACE_ON;
    CPU_PMU_CONTROL |= CPU_PMU_CONTROL_ON;
    CPU_PMU_ENABLE = CPU_PMU_ENABLE_CYCLES;
    return use_if_ticking(port, read_pmu);
}

bool npuprof_use_dwt_clock(struct npuprof_port *port)
{
    DEMCR |= DEMCR_TRACE_ON;
    if (DWT_LOCK_STATUS & DWT_LOCKED) /* as a Cortex-M7 is after reset */
        DWT_LOCK = DWT_LOCK_KEY;
    DWT_CONTROL |= DWT_CONTROL_CYCLES_ON;
    return use_if_ticking(port, read_dwt);
}

const volatile uint32_t *npuprof_clock_register(const struct npuprof_port *port)
{
    if (port->cpu_clock == read_pmu)
        return &CPU_PMU_CYCLES;
    return port->cpu_clock == read_dwt ? &DWT_CYCLES : NULL;
}

bool npuprof_use_cpu_clock(struct npuprof_port *port)
{
    uint32_t part = CPUID_PART(CPUID);
    bool may_have_pmu =
        part == PART_CORTEX_M52 || part == PART_CORTEX_M55 || part == PART_CORTEX_M85;

    return (may_have_pmu && npuprof_use_pmu_clock(port)) || npuprof_use_dwt_clock(port);
}

#endif
