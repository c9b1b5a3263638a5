/* How fast the memory behind one of the NPU's ports is. */
#ifndef NPUPROF_MODEL_COST_MEMORY_H
#define NPUPROF_MODEL_COST_MEMORY_H

#include "base/npu.h"

/* Times are NPU cycles. Figures are for all of a U85's ports to that memory together. */
struct memory_timing {
    double bytes_per_cycle; /* reads and writes share it */
    double read_latency, write_latency;
    double max_reads, max_writes; /* transactions that it works on at once */
    double open_share;            /* of the time in which it takes requests */
};

enum memory_kind {
    MEMORY_UNKNOWN,
    MEMORY_SRAM,
    MEMORY_FLASH,
    MEMORY_DRAM,
    MEMORY_EXTERNAL, /* flash or DRAM, whichever the system has */
};

/* "SRAM", "flash" or "DRAM". */
const char *memory_kind_title(enum memory_kind kind);

/* From a storage area of Vela's summary, which may be NULL. */
enum memory_kind memory_kind_of_area(const char *vela_area);

/* What Arm's reference systems put on a port: flash beside a U55, and DRAM beside the others. */
enum memory_kind memory_reference_kind(struct npu npu, enum port port);

/* Such a memory as Arm's Evaluation Kit sets it up for an NPU of this size. */
struct memory_timing memory_typical(struct npu npu, enum port port, enum memory_kind kind);

/* No delay, and as fast as the bus. */
struct memory_timing memory_ideal(struct npu npu, enum port port);

/* Each changes one figure, and those that go with it. A faster memory is taken to work on as many
 * more transactions, and writes keep their ratio to reads. */
void memory_set_speed(struct memory_timing *memory, double bytes_per_cycle);
void memory_set_latency(struct memory_timing *memory, double read_cycles);
void memory_set_transactions(struct memory_timing *memory, double reads);

/* The most that the NPU's own ports carry. */
double bus_bytes_per_cycle(struct npu npu, enum port port);

#endif
