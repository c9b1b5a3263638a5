/* Runs the single file on QEMU's Cortex-M55, and prints through semihosting. */
#include "ethosu_driver.h"
#include "npuprof.h"
#include "scripted_npu.h"

#define CPACR (*(volatile uint32_t *)0xe000ed88u)
#define CPACR_FLOAT_AND_VECTORS (0xfu << 20)
#define STACK_TOP 0x20080000u
#define SYS_WRITEC 3
#define SYS_EXIT 0x18
#define EXIT_NORMALLY 0x20026u
#define EXIT_WITH_ERROR 0x20023u
#define INFERENCES 32

void Reset_Handler(void);

static void semihost(uint32_t operation, uintptr_t argument)
{
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" ::"r"(operation), "r"(argument)
                     : "r0", "r1", "memory");
}

void npuprof_write(const char *line, size_t length)
{
    for (size_t i = 0; i < length; i++)
        semihost(SYS_WRITEC, (uintptr_t)&line[i]);
}

static void fault_handler(void)
{
    semihost(SYS_EXIT, EXIT_WITH_ERROR);
}

void Reset_Handler(void)
{
    CPACR |= CPACR_FLOAT_AND_VECTORS;
    __asm__ volatile("dsb\n isb" ::: "memory");
    for (int i = 0; i < INFERENCES; i++)
        ethosu_invoke_v3(ethosu_reserve_driver(), SCRIPT->payload, (int)SCRIPT->payload_bytes, NULL,
                         NULL, 0, NULL);
    semihost(SYS_EXIT, EXIT_NORMALLY);
}

__attribute__((used, section(".vectors"))) static void (*const vectors[])(void) = {
    (void (*)(void))STACK_TOP, Reset_Handler, fault_handler, fault_handler};
