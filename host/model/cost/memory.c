#include "model/cost/memory.h"

#include <glib.h>
#include <math.h>

/* Flash and DRAM pause, as for a refresh. Arm's timing adapters and Vela both allow a fifth. */
#define EXTERNAL_OPEN_SHARE 0.8
#define DRIVER_MAX_TRANSACTIONS 64

double bus_bytes_per_cycle(struct npu npu, enum port port)
{
    return npu_bytes_per_beat(npu.kind) * port_count(npu, port);
}

const char *memory_kind_title(enum memory_kind kind)
{
    return kind == MEMORY_SRAM ? "SRAM" : kind == MEMORY_FLASH ? "flash" : "DRAM";
}

enum memory_kind memory_kind_of_area(const char *vela_area)
{
    if (!vela_area)
        return MEMORY_UNKNOWN;
    /* Vela says on-chip flash for constants that share the SRAM's port. */
    if (g_ascii_strcasecmp(vela_area, "SRAM") == 0 || g_ascii_strncasecmp(vela_area, "On", 2) == 0)
        return MEMORY_SRAM;
    return g_ascii_strcasecmp(vela_area, "DRAM") == 0 ? MEMORY_DRAM : MEMORY_FLASH;
}

enum memory_kind memory_reference_kind(struct npu npu, enum port port)
{
    return port == PORT_SRAM ? MEMORY_SRAM : npu.kind == NPU_U55 ? MEMORY_FLASH : MEMORY_DRAM;
}

struct memory_timing memory_typical(struct npu npu, enum port port, enum memory_kind kind)
{
    bool small_u85 = npu.kind == NPU_U85 && npu.macs_per_cycle <= 256;
    double ports = port_count(npu, port);

    if (kind == MEMORY_SRAM) {
        double latency = small_u85 ? 16 : 32, at_once = ports * (npu.kind == NPU_U65 ? 16 : 8);

        return (struct memory_timing){
            bus_bytes_per_cycle(npu, port), latency, latency, at_once, at_once, 1};
    }
    if (kind == MEMORY_FLASH)
        return (struct memory_timing){1, 64, 64, 2, 2, EXTERNAL_OPEN_SHARE};
    if (npu.kind != NPU_U85)
        return (struct memory_timing){3.75, 500, 250, 24, 12, EXTERNAL_OPEN_SHARE};
    if (small_u85)
        return (struct memory_timing){7.5, 250, 125, 24, 12, EXTERNAL_OPEN_SHARE};
    return (struct memory_timing){12 * ports, 500,        250,
                                  64 * ports, 32 * ports, EXTERNAL_OPEN_SHARE};
}

struct memory_timing memory_ideal(struct npu npu, enum port port)
{
    double at_once = DRIVER_MAX_TRANSACTIONS * port_count(npu, port);

    return (struct memory_timing){bus_bytes_per_cycle(npu, port), 0, 0, at_once, at_once, 1};
}

void memory_set_speed(struct memory_timing *memory, double bytes_per_cycle)
{
    if (bytes_per_cycle > memory->bytes_per_cycle)
        memory_set_transactions(
            memory, ceil(memory->max_reads * bytes_per_cycle / memory->bytes_per_cycle));
    memory->bytes_per_cycle = bytes_per_cycle;
}

void memory_set_latency(struct memory_timing *memory, double read_cycles)
{
    double ratio = memory->read_latency > 0 ? memory->write_latency / memory->read_latency : 1;

    memory->read_latency = read_cycles;
    memory->write_latency = ratio * read_cycles;
}

void memory_set_transactions(struct memory_timing *memory, double reads)
{
    memory->max_writes = ceil(memory->max_writes * reads / memory->max_reads);
    memory->max_reads = reads;
}
