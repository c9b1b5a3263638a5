/* One NPU and what it is wired to. */
#ifndef BOARD_NPU_SYSTEM_H
#define BOARD_NPU_SYSTEM_H

#include "memories.h"
#include "model/cost/pipeline.h"

struct npu_system {
    struct npu npu;
    uint32_t config, id; /* the registers */
    const struct architecture *architecture;
    struct memory_timing timings[PORT_COUNT];
    const struct options *options;
    const struct memory *memory;
    GRand *random;
};

#endif
