/* A kernel as the two halves of needs_of see it: units.c and traffic.c. */
#ifndef NPUPROF_MODEL_COST_KERNEL_H
#define NPUPROF_MODEL_COST_KERNEL_H

#include <math.h>

#include "model/cost/needs.h"

enum {
    SHORT_BURST_BYTES = 64, /* commands and scales come in these */
    SUBKERNEL_SIDE = 8,     /* a larger window is cut into parts, and each reads the input anew */
};

struct kernel {
    const struct architecture *architecture;
    const struct decoder *decoder;
    const struct operation *operation;
    bool u85;
    bool mixes_channels; /* each output channel needs every input channel */
    bool part_kernel;
    double rows, columns, slices; /* of blocks: down, across and in depth */
    struct {
        unsigned height, width, depth;
    } microblock;         /* what the MAC array makes at once */
    unsigned input_depth; /* channels in a piece of input */
};

static inline unsigned kernel_field(const struct kernel *kernel, unsigned cmd0_register,
                                    unsigned lowest_bit, unsigned bits)
{
    return kernel->decoder->cmd0[cmd0_register] >> lowest_bit & ((1u << bits) - 1);
}

static inline double steps(double count, double step)
{
    return ceil(count / step);
}

/* Steps along a side that is first cut into blocks, each of which rounds up by itself. */
static inline double steps_in_blocks(unsigned size, unsigned block, unsigned step)
{
    return floor((double)size / block) * steps(block, step) + steps(size % block, step);
}

void kernel_count_units(const struct kernel *kernel, struct needs *needs);
void kernel_count_traffic(const struct kernel *kernel, const struct memory_map *memories,
                          struct needs *needs);

/* For DMAs, weights and commands: `bytes` in a row, `times` over. */
void count_linear_traffic(const struct architecture *architecture, enum channel channel,
                          double bytes, double times, double external_share, struct needs *needs);

#endif
