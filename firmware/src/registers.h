/* The NPU registers that the library touches, as indices of 32-bit words. */
#ifndef NPUPROF_REGISTERS_H
#define NPUPROF_REGISTERS_H

/* From the NPU's base address. */
enum {
    REG_STATUS = 0x004 / 4,
    REG_QBASE = 0x010 / 4,
    REG_QREAD = 0x018 / 4,
    REG_QSIZE = 0x020 / 4,
    REG_CONFIG = 0x028 / 4,
    REG_WEIGHTS_BASE = 0x080 / 4,
    REG_ARENA_BASE = 0x088 / 4,
    REG_PMU = 0x180 / 4,
    REG_PMU_U85 = 0x1180 / 4,
};

/* From REG_PMU. */
enum {
    PMU_CONTROL = 0,
    PMU_ENABLE = 0x004 / 4,
    PMU_DISABLE = 0x008 / 4,
    PMU_OVERFLOWS = 0x00c / 4,
    PMU_CLEAR_OVERFLOWS = 0x010 / 4,
    PMU_CYCLES = 0x020 / 4,
    PMU_CYCLES_HIGH = 0x024 / 4,
    PMU_CYCLES_CONFIG = 0x028 / 4,
    PMU_CHANNEL = 0x02c / 4,
    PMU_COUNTS = 0x180 / 4,
    PMU_EVENTS = 0x200 / 4,
};

/* Event counters that every NPU has. A U85 has as many again. */
#define COMMON_COUNTERS 4u

#define CONFIG_PRODUCT_SHIFT 28
#define CONFIG_LOG2_MACS_MASK 0xfu
#define MIN_LOG2_MACS 5

/* The low bits of STATUS: running, and no interrupt, fault or end. */
#define STATUS_STATE_MASK 0x3fu
#define STATUS_RUNNING 1u

#define PMU_CONTROL_ON 1u
#define PMU_CONTROL_ON_AND_ZERO 7u
#define PMU_CYCLES_BIT 0x80000000u
#define PMU_STOP_EVENT_SHIFT 16

#endif
