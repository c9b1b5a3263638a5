/* The CPU's clock, widened to 64 bits and less the profiler's own time. Hashing a stream or making
 * a region takes thousands of cycles, which would otherwise be charged to an operator. */
#include "adapter.h"

#if NPUPROF_ENABLE

static uint64_t cycles;
static uint32_t last_reading;
static uint32_t pauses;

static uint32_t read_clock(void)
{
    const struct npuprof_port *port = &npuprof_settings.config.port;

    return port->cpu_clock ? port->cpu_clock(npuprof_adapter_context(0)) : 0;
}

bool npuprof_adapter_has_clock(void)
{
    return npuprof_settings.config.port.cpu_clock != NULL;
}

uint64_t npuprof_adapter_now(void)
{
    if (!pauses) {
        uint32_t reading = read_clock();

        cycles += (uint32_t)(reading - last_reading);
        last_reading = reading;
    }
    return cycles;
}

uint64_t npuprof_adapter_pause(void)
{
    uint64_t now = npuprof_adapter_now();

    pauses++;
    return now;
}

void npuprof_adapter_resume(void)
{
    pauses--;
    if (pauses == 0)
        last_reading = read_clock();
}

#endif
