/* The cycles that a kernel takes of the MAC array, the weight decoder and the output unit. */
#include "base/figure.h"
#include "model/cost/kernel.h"
#include "model/registers.h"

enum {
    PRODUCTS_PER_CYCLE = 8, /* for each element of a microblock */
    SHORTEST_PASS = 4,      /* cycles over one microblock, before the array can move on */
    U85_TAPS_PER_PASS = 5,
    WEIGHTS_PER_CYCLE = 8, /* for one standard decoder */
    ZEROS_PER_CYCLE = 32,
    CODED_BYTES_PER_CYCLE = 4,
    FAST_WEIGHTS_PER_CYCLE = 32, /* twice as many if they are coded in 4 bits */
    DIVIDE_CYCLES = 33,
};

/* Part-kernel order takes up to 16 channels at a time, and a few taps of the window at a time. */
static double u85_part_kernel_cycles(unsigned taps, unsigned channels, bool sparse)
{
    unsigned group = sparse ? 2 * U85_TAPS_PER_PASS : U85_TAPS_PER_PASS;
    double cycles_per_tap = steps(channels, sparse ? 2 * PRODUCTS_PER_CYCLE : PRODUCTS_PER_CYCLE);

    if (!channels)
        return 0;
    return floor((double)taps / group) * fmax(SHORTEST_PASS, group * cycles_per_tap) +
           (taps % group ? fmax(SHORTEST_PASS, taps % group * cycles_per_tap) : 0);
}

static double u85_pass_cycles(const struct kernel *kernel, unsigned taps)
{
    const struct operation *operation = kernel->operation;
    unsigned depth = operation->ifm.depth, piece = kernel->input_depth;
    double width = MAX(operation->ifm.bits / 8, 1);

    if (!kernel->mixes_channels)
        return width * MAX(taps, SHORTEST_PASS);
    if (kernel->part_kernel)
        return width * (floor((double)depth / piece) *
                            u85_part_kernel_cycles(taps, piece, operation->sparse) +
                        u85_part_kernel_cycles(taps, depth % piece, operation->sparse));
    if (operation->sparse)
        return width * taps * rounded_up(depth, 2 * BRICK_CHANNELS) / (2 * PRODUCTS_PER_CYCLE);
    return width * taps * rounded_up(depth, BRICK_CHANNELS) / PRODUCTS_PER_CYCLE;
}

/* A U55 or U65 works in passes of four cycles: over 32 bytes of channels, or over four taps. */
static double u55_pass_cycles(const struct kernel *kernel, unsigned taps)
{
    const struct operation *operation = kernel->operation;
    unsigned depth = operation->ifm.depth, width = operation->ifm.bits > 8 ? 2 : 1;

    if (kernel->part_kernel)
        return rounded_up(taps * width, SHORTEST_PASS) * steps(depth, PRODUCTS_PER_CYCLE);
    if (kernel->mixes_channels)
        return taps * SHORTEST_PASS * steps(depth, kernel->input_depth);
    if (operation->kind == OPERATION_DEPTHWISE)
        return rounded_up(taps, SHORTEST_PASS) * width;
    return MAX(taps, SHORTEST_PASS) * width;
}

/* For one microblock of output, over the whole window. */
static double microblock_cycles(const struct kernel *kernel)
{
    const struct operation *operation = kernel->operation;
    unsigned part_height = SUBKERNEL_SIDE / operation->dilation_y;
    unsigned part_width = SUBKERNEL_SIDE / operation->dilation_x;
    /* Along each side: whole parts, and then what is left. */
    const unsigned heights[] = {part_height, operation->kernel_height % part_height};
    const unsigned widths[] = {part_width, operation->kernel_width % part_width};
    const unsigned down[] = {operation->kernel_height / part_height, 1};
    const unsigned across[] = {operation->kernel_width / part_width, 1};
    double cycles = 0;

    for (unsigned y = 0; y < 2; y++) {
        for (unsigned x = 0; x < 2; x++) {
            unsigned taps = heights[y] * widths[x];

            if (taps)
                cycles += (double)down[y] * across[x] *
                          (kernel->u85 ? u85_pass_cycles : u55_pass_cycles)(kernel, taps);
        }
    }
    return cycles;
}

static double microblocks_in_depth(const struct kernel *kernel)
{
    const struct operation *operation = kernel->operation;

    return steps_in_blocks(operation->ofm.depth, operation->block_depth, kernel->microblock.depth);
}

static double microblocks_in_area(const struct kernel *kernel)
{
    const struct operation *operation = kernel->operation;

    return steps_in_blocks(operation->ofm.height, operation->block_height,
                           kernel->microblock.height) *
           steps_in_blocks(operation->ofm.width, operation->block_width, kernel->microblock.width);
}

/* Every block across and down needs all of the weights again, padding included. */
static double decoder_cycles(const struct kernel *kernel, double cycles_per_microblock, bool fast)
{
    const struct operation *operation = kernel->operation;
    double bytes = (double)operation->weights.bytes;
    double channels = microblocks_in_depth(kernel) * kernel->microblock.depth;
    double taps = (double)operation->kernel_height * operation->kernel_width;
    double weights = kernel->u85 ? operation->padded_macs / operation->ofm.height /
                                       operation->ofm.width / (operation->sparse ? 2 : 1)
                     : kernel->mixes_channels
                         ? channels * cycles_per_microblock * PRODUCTS_PER_CYCLE /
                               (operation->ifm.bits > 8 ? 2 : 1)
                         : channels * rounded_up((unsigned)fmin(taps, G_MAXUINT), SHORTEST_PASS);
    double cycles = weights / WEIGHTS_PER_CYCLE;

    if (fast)
        cycles = fmin(weights, bytes) / FAST_WEIGHTS_PER_CYCLE;
    else if (kernel->u85) /* it passes over zeros faster, and their code is short */
        cycles = CLAMP(bytes / CODED_BYTES_PER_CYCLE, weights / ZEROS_PER_CYCLE, cycles);
    return kernel->rows * kernel->columns * cycles /
           (fast ? 1 : kernel->architecture->weight_decoders);
}

static enum u55_output_work u55_output_work(const struct kernel *kernel)
{
    const struct operation *operation = kernel->operation;

    if (operation->kind == OPERATION_POOL && operation->mode == POOL_MAX)
        return U55_MAX_POOL;
    if (operation->kind != OPERATION_ELEMENTWISE) /* 40-bit accumulators take longer */
        return kernel_field(kernel, REG_ACC_FORMAT, 0, 2) == 1 ? U55_MULTIPLY : U55_OTHER;
    if (operation->ifm.bits == 32)
        return operation->ifm2.bits ? U55_BINARY_32 : U55_UNARY_32;
    if (operation->mode == ELEMENTWISE_MULTIPLY)
        return operation->ofm.bits == 32 ? U55_MULTIPLY_TO_32 : U55_MULTIPLY;
    if (operation->mode == ELEMENTWISE_ADD || operation->mode == ELEMENTWISE_SUBTRACT)
        return kernel_field(kernel, REG_IFM_PRECISION, 8, 2) ? U55_RESCALED_ADD : U55_ADD;
    return U55_OTHER;
}

static enum u85_output_work u85_output_work(const struct operation *operation)
{
    unsigned input = operation->ifm.bits, output = operation->ofm.bits;

    if (operation->feeds_next && (input == 32 || output == 32))
        return U85_FROM_32;
    if (output == 64)
        return U85_TO_64;
    if (operation->kind == OPERATION_ELEMENTWISE && operation->ifm2.bits && input == 32)
        return output == 32 ? U85_BINARY_32 : U85_FROM_32;
    return output == 32 ? U85_TO_32 : output == 16 ? U85_TO_16 : U85_TO_8;
}

static double output_cycles_per_element(const struct kernel *kernel)
{
    /* Transposes that exchange height and width, by their code. */
    static const bool swaps_sides[8] = {[1] = true, [3] = true, [7] = true};
    const struct operation *operation = kernel->operation;
    const double *cycles = kernel->architecture->output_cycles;

    if (!kernel->u85)
        return fmax(cycles[u55_output_work(kernel)], operation->uses_table ? cycles[U55_TABLE] : 0);
    if (operation->kind == OPERATION_ELEMENTWISE && operation->mode == ELEMENTWISE_DIVIDE)
        return DIVIDE_CYCLES;
    bool half_speed = swaps_sides[kernel_field(kernel, REG_OFM_PRECISION, 11, 3)] ||
                      kernel_field(kernel, REG_OFM_PRECISION, 9, 2) == 2; /* mirrored in width */
    return fmax(cycles[u85_output_work(operation)], half_speed ? 2 * cycles[U85_TO_8] : 0);
}

static double output_cycles(const struct kernel *kernel)
{
    const struct operation *operation = kernel->operation;
    const struct feature_map *ofm = &operation->ofm;
    double per_element = output_cycles_per_element(kernel);
    /* It takes a pixel's channels in groups, and a group that is not full is no faster. */
    unsigned group = MIN(kernel->microblock.depth, kernel->u85 ? BRICK_CHANNELS : 8);

    return (double)ofm->height * ofm->width *
           steps_in_blocks(ofm->depth, operation->block_depth, group) * group * per_element;
}

void kernel_count_units(const struct kernel *kernel, struct needs *needs)
{
    const struct operation *operation = kernel->operation;

    needs->output_cycles = output_cycles(kernel);
    if (!operation->kernel_width || !operation->ifm.bits)
        return;
    double cycles = microblock_cycles(kernel);

    needs->mac_cycles = cycles * microblocks_in_area(kernel) * microblocks_in_depth(kernel);
    if (operation->weights.bytes)
        needs->decoder_cycles = decoder_cycles(kernel, cycles, needs->fast_weights);
}
