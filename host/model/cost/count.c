#include "model/cost/count.h"

#include "model/cost/kernel.h"
#include "model/registers.h"

enum {
    PART_KERNEL_CHANNELS = 16,
    U55_INPUT_BYTES = 32, /* of each pixel, in a piece of input */
    U85_INPUT_CHANNELS = 64,
};

static void find_microblock(struct kernel *kernel)
{
    static const uint8_t u85_sides[8][2] = {{1, 1}, {1, 2}, {1, 4}, {2, 2},
                                            {2, 4}, {4, 4}, {4, 4}, {4, 4}};
    const struct operation *operation = kernel->operation;
    unsigned macs = kernel->architecture->npu.macs_per_cycle;
    unsigned height = macs >= 256 ? 2 : 1, width = macs >= 128 ? 2 : 1;

    if (kernel->u85) {
        const uint8_t *sides = u85_sides[kernel_field(kernel, REG_ACC_FORMAT, 8, 3)];

        height = sides[0];
        width = sides[1];
    } else if (height == 2 && operation->kind == OPERATION_CONV && operation->ofm.height == 1 &&
               operation->ofm.width % 2 == 0 && operation->kernel_height == 1) {
        height = 1; /* a one-dimensional convolution gets the whole array for its row */
        width = 4;
    }
    kernel->microblock.height = height;
    kernel->microblock.width = width;
    /* Each of its elements is a sum of 8 products a cycle. */
    kernel->microblock.depth = MAX(macs / 8 / (height * width), 1);
}

static unsigned input_depth(const struct kernel *kernel)
{
    const struct operation *operation = kernel->operation;
    unsigned bits = MAX(operation->ifm.bits, 8);
    bool small = kernel->architecture->npu.macs_per_cycle <= 256;

    if (!kernel->mixes_channels)
        return operation->block_depth;
    if (kernel->part_kernel)
        return PART_KERNEL_CHANNELS;
    if (!kernel->u85)
        return U55_INPUT_BYTES * 8 / MIN(bits, 16);
    if (bits == 32 || (small && kernel->microblock.depth == 16 && !operation->sparse))
        return U85_INPUT_CHANNELS / 2;
    return operation->sparse && bits == 8 ? 2 * U85_INPUT_CHANNELS : U85_INPUT_CHANNELS;
}

static struct kernel read_kernel(const struct architecture *architecture,
                                 const struct decoder *decoder, const struct operation *operation)
{
    const struct feature_map *ofm = &operation->ofm;
    struct kernel kernel = {
        .architecture = architecture,
        .decoder = decoder,
        .operation = operation,
        .u85 = architecture->npu.kind == NPU_U85,
        .mixes_channels = operation->kind == OPERATION_CONV ||
                          (operation->kind == OPERATION_POOL && operation->mode == POOL_REDUCE_SUM),
        .rows = steps(ofm->height, operation->block_height),
        .columns = steps(ofm->width, operation->block_width),
        .slices = steps(ofm->depth, operation->block_depth),
    };

    kernel.part_kernel =
        operation->kind == OPERATION_CONV && kernel_field(&kernel, REG_KERNEL_STRIDE, 2, 1);
    find_microblock(&kernel);
    kernel.input_depth = input_depth(&kernel);
    return kernel;
}

static void count_dma_side(const struct architecture *architecture, enum channel channel,
                           const struct access *access, double row_bytes,
                           const struct memory_map *map, struct needs *needs)
{
    if (access->region != REGION_NONE && row_bytes > 0)
        count_linear_traffic(architecture, channel, row_bytes, (double)access->bytes / row_bytes,
                             map->external_share(access, map->context), needs);
}

struct needs needs_of(const struct architecture *architecture, const struct decoder *decoder,
                      const struct operation *operation, const struct memory_map *map)
{
    struct needs needs = {0};

    if (operation->kind == OPERATION_DMA) {
        double row_bytes = (uint32_t)decoder->cmd1[REG_DMA_LENGTH];

        count_dma_side(architecture, CHANNEL_DMA_READ, &operation->source, row_bytes, map, &needs);
        count_dma_side(architecture, CHANNEL_DMA_WRITE, &operation->destination, row_bytes, map,
                       &needs);
        return needs;
    }
    struct kernel kernel = read_kernel(architecture, decoder, operation);

    needs.reads_early = decoder->cmd0[REG_BLOCK_DEPENDENCY] > 0;
    needs.fast_weights = kernel.u85 && kernel_field(&kernel, REG_WEIGHT_FORMAT, 0, 1);
    kernel_count_units(&kernel, &needs);
    kernel_count_traffic(&kernel, map, &needs);
    return needs;
}

struct needs needs_of_commands(const struct architecture *architecture, double bytes,
                               double external_share)
{
    struct needs needs = {0};

    /* Commands run on from one operation to the next, so nothing is rounded up. */
    count_linear_traffic(architecture, CHANNEL_COMMANDS, SHORT_BURST_BYTES,
                         bytes / SHORT_BURST_BYTES, external_share, &needs);
    return needs;
}
