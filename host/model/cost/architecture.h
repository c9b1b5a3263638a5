/* What each size of NPU is built of. The figures are those that Vela's source states. */
#ifndef NPUPROF_MODEL_COST_ARCHITECTURE_H
#define NPUPROF_MODEL_COST_ARCHITECTURE_H

#include "base/npu.h"

/* Who asks the bus for data, numbered as in PMCAXI_CHAN. */
enum channel {
    CHANNEL_COMMANDS = 0,
    CHANNEL_IFM = 1,
    CHANNEL_WEIGHTS = 2,
    CHANNEL_SCALES = 3,
    CHANNEL_DMA_READ = 4,
    CHANNEL_OFM = 8,
    CHANNEL_DMA_WRITE = 9,
    CHANNEL_COUNT,
};

static inline bool channel_writes(enum channel channel)
{
    return channel >= CHANNEL_OFM;
}

/* The kinds of work that take the output unit of a U55 or U65 different times. */
enum u55_output_work {
    U55_UNARY_32,
    U55_BINARY_32,
    U55_MULTIPLY_TO_32,
    U55_MULTIPLY, /* also the results of 16-bit kernels */
    U55_ADD,
    U55_RESCALED_ADD,
    U55_MAX_POOL,
    U55_OTHER,
    U55_TABLE,
    OUTPUT_WORK_COUNT,
};

/* The same for a U85. */
enum u85_output_work {
    U85_TO_8,
    U85_TO_16,
    U85_TO_32,
    U85_TO_64,
    U85_FROM_32, /* two such inputs, or 32 bits within a chain */
    U85_BINARY_32,
};

struct architecture {
    struct npu npu;
    unsigned weight_decoders;
    unsigned input_buffer_bytes;
    /* A channel asks for no more than it has room for, which bounds what it reads in one latency.
     */
    struct {
        unsigned dma, ifm, weights, fast_weights;
    } read_buffer_beats;
    double output_cycles[OUTPUT_WORK_COUNT]; /* for one element */
};

/* NULL for a size that Arm does not make. */
const struct architecture *architecture_of(struct npu npu);

/* The longest transaction, as Arm's driver sets it. */
unsigned architecture_burst_bytes(const struct architecture *architecture);

unsigned architecture_dmas_in_flight(const struct architecture *architecture);

#endif
