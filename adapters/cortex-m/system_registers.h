/* The Cortex-M registers that the ports touch. The architecture fixes their addresses. */
#ifndef NPUPROF_SYSTEM_REGISTERS_H
#define NPUPROF_SYSTEM_REGISTERS_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define CPUID REGISTER(0xe000ed00u)
#define CPUID_PART(cpuid) ((cpuid) >> 4 & 0xfffu)
#define PART_CORTEX_M55 0xd22u
#define PART_CORTEX_M85 0xd23u
#define PART_CORTEX_M52 0xd24u

#define ICSR REGISTER(0xe000ed04u)
#define ICSR_UNPEND_SYSTICK (1u << 25)
#define ICSR_SYSTICK_PENDING (1u << 26)

#define DEMCR REGISTER(0xe000edfcu)
#define DEMCR_TRACE_ON (1u << 24)

#define DWT_CONTROL REGISTER(0xe0001000u)
#define DWT_CONTROL_CYCLES_ON 1u
#define DWT_CYCLES REGISTER(0xe0001004u)
#define DWT_LOCK REGISTER(0xe0001fb0u)
#define DWT_LOCK_KEY 0xc5acce55u
#define DWT_LOCK_STATUS REGISTER(0xe0001fb4u)
#define DWT_LOCKED 2u

#define CPU_PMU_CYCLES REGISTER(0xe000307cu)
#define CPU_PMU_ENABLE REGISTER(0xe0003c00u)
#define CPU_PMU_ENABLE_CYCLES (1u << 31)
#define CPU_PMU_CONTROL REGISTER(0xe0003e04u)
#define CPU_PMU_CONTROL_ON 1u

#define SYSTICK_CONTROL REGISTER(0xe000e010u)
#define SYSTICK_RUN_ON_CPU_CLOCK_AND_INTERRUPT 7u
#define SYSTICK_RELOAD REGISTER(0xe000e014u)
#define SYSTICK_VALUE REGISTER(0xe000e018u)
#define SYSTICK_MAX_PERIOD (1u << 24)

#endif
