/* What the PMU would count of an operation. What it asks for, and its time, are model/cost's. */
#ifndef BOARD_NPU_WORK_H
#define BOARD_NPU_WORK_H

#include "board_layout.h"
#include "npu/counts.h"

/* Zeroed, it is no work. A chain's kernels add up in one. */
struct counted_work {
    struct needs needs;
    struct counts counts;
};

/* Counts them, and returns what their fetch asks for. */
struct needs work_count_commands(struct counted_work *work, const struct npu_system *system,
                                 struct address_range commands);

/* `decoder` holds the registers as the operation sees them. */
void work_add_operation(struct counted_work *work, const struct npu_system *system,
                        const uint64_t bases[BOARD_REGIONS], const struct decoder *decoder,
                        const struct operation *operation);

/* Once the work has run: what the bus, and a kernel's units, waited for. */
void work_count_bus_stalls(struct counted_work *work, const struct pipeline *pipeline);
void work_count_unit_stalls(struct counted_work *work, const struct timing *timing);

#endif
