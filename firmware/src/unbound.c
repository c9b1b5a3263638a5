/* Contexts that start before their NPU's address is known. */
#include "internal.h"

#define ANY_LOG2_MACS 8

int npuprof_init_unbound(struct npuprof *profiler, const struct npuprof_config *config,
                         uint32_t product)
{
    /* npuprof_init reads CONFIG and no other register. */
    volatile uint32_t registers[REG_CONFIG + 1];
    struct npuprof_config stand_in = *config;

    registers[REG_CONFIG] = product << CONFIG_PRODUCT_SHIFT | ANY_LOG2_MACS;
    stand_in.registers = registers;
    int result = npuprof_init(profiler, &stand_in);
    profiler->config.registers = NULL;
    profiler->idle = profiler->pmu = NULL;
    profiler->identity &= ~CONFIG_LOG2_MACS_MASK;
    return result;
}

int npuprof_bind(struct npuprof *profiler, volatile void *registers)
{
    volatile uint32_t *words = registers;

    if (!profiler->stream || !registers || profiler->config.registers)
        return NPUPROF_ERROR_CONFIG;
    uint32_t npu = words[REG_CONFIG] & NPUPROF_IDENTITY_NPU_MASK;
    uint32_t product = npu >> CONFIG_PRODUCT_SHIFT;

    if (product > NPUPROF_PRODUCT_U85 || (npu & CONFIG_LOG2_MACS_MASK) < MIN_LOG2_MACS)
        return NPUPROF_ERROR_NPU;
    if (product == product_of(profiler)) {
        profiler->config.registers = registers;
        profiler->pmu = words + (product == NPUPROF_PRODUCT_U85 ? REG_PMU_U85 : REG_PMU);
        profiler->identity |= npu;
        use_turn(profiler, 0);
        /* The identity has changed, so to a reader this is a new run. */
        profiler->flushes = 0;
    }
    return (int)product;
}
