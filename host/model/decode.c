#include "model/decode.h"

#include "base/figure.h"
#include "format/stream.h"
#include "model/registers.h"

enum {
    STORAGE_CHAINED = 2,
    ACCUMULATOR_FROM_IFM2 = 2,
    BROADCAST_HEIGHT = 1,
    BROADCAST_WIDTH = 2,
    BROADCAST_DEPTH = 4,
};

static const char *const pool_titles[] = {
    "max pool", "average pool", "reduce sum", "sum pool", "copy", "min pool", "argmax", "argmax",
};
static const char *const resize_titles[] = {"bilinear resize", "replicate", "nearest resize"};
static const char *const elementwise_titles[] = {
    "multiply",     "add",       "subtract",         "minimum",    "maximum",     "leaky relu",
    "abs",          "clz",       "shift right",      "shift left", "shift right", "divide",
    [16] = "equal", "not equal", "greater or equal", "greater",    [33] = "and",  "or",
    "xor",          "not",       [42] = "and not",
};
static const uint64_t unary_elementwise = 1u << 5 | 1u << 6 | 1u << 7 | UINT64_C(1) << 36;

#define TITLE(titles, mode, otherwise)                                                             \
    ((mode) < G_N_ELEMENTS(titles) && (titles)[mode] ? (titles)[mode] : (otherwise))

struct map_registers {
    unsigned precision, region, tiles, bases;
    unsigned size_bit; /* where the precision register holds the element size */
};

static const struct map_registers ifm_registers = {REG_IFM_PRECISION, REG_IFM_REGION, REG_IFM_TILES,
                                                   REG_IFM_BASES, 2};
static const struct map_registers ifm2_registers = {REG_IFM2_PRECISION, REG_IFM2_REGION,
                                                    REG_IFM2_TILES, REG_IFM2_BASES, 2};
static const struct map_registers ofm_registers = {REG_OFM_PRECISION, REG_OFM_REGION, REG_OFM_TILES,
                                                   REG_OFM_BASES, 1};

static const struct access no_access = {.region = REGION_NONE};

static unsigned field(unsigned value, unsigned lowest_bit, unsigned bits)
{
    return value >> lowest_bit & ((1u << bits) - 1);
}

static bool is_u85(const struct decoder *decoder)
{
    return decoder->npu.kind == NPU_U85;
}

static unsigned storage(const struct decoder *decoder, unsigned precision_register)
{
    return is_u85(decoder) ? field(decoder->cmd0[precision_register], 14, 2) : 0;
}

/* Widens the access to take in a range. */
static void cover(struct access *access, uint64_t address, uint64_t bytes)
{
    if (!bytes)
        return;
    access->address = access->end ? MIN(access->address, address) : address;
    access->end = MAX(access->end, address + bytes);
}

/* A feature map lies in up to four tiles: two side by side, each with another below it. */
static void cover_tiles(const struct decoder *decoder, const struct map_registers *registers,
                        struct feature_map map, struct access *access)
{
    const uint64_t *bases = &decoder->cmd1[registers->bases];
    const uint16_t *tiles = &decoder->cmd0[registers->tiles];
    uint64_t stride_x = bases[4], stride_y = bases[5], stride_c = bases[6];
    uint64_t element = map.bits / 8;
    uint64_t last_pixel = map.depth * element;

    if (field(decoder->cmd0[registers->precision], 6, 2) == 1) {
        stride_x = BRICK_CHANNELS * element;
        last_pixel = (map.depth - 1) / BRICK_CHANNELS * stride_c + stride_x;
    }
    for (unsigned tile = 0; tile < 4; tile++) {
        unsigned left = MIN(map.width, tiles[0] + 1u);
        unsigned top = MIN(map.height, tiles[1 + tile % 2] + 1u);
        unsigned width = tile % 2 ? map.width - left : left;
        unsigned height = tile / 2 ? map.height - top : top;

        if (width && height)
            cover(access, bases[tile],
                  (height - 1) * stride_y + (width - 1) * stride_x + last_pixel);
    }
}

struct feature_map decoder_as_stored(const struct decoder *decoder, struct feature_map map)
{
    static const uint8_t orders[8][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0},
                                         {0, 1, 2}, {0, 1, 2}, {2, 0, 1}, {2, 1, 0}};
    const uint8_t *order =
        orders[is_u85(decoder) ? field(decoder->cmd0[REG_OFM_PRECISION], 11, 3) : 0];
    const unsigned sizes[] = {map.height, map.width, map.depth};

    map.height = sizes[order[0]];
    map.width = sizes[order[1]];
    map.depth = sizes[order[2]];
    return map;
}

static unsigned element_bits(const struct decoder *decoder, const struct map_registers *registers)
{
    return 8u << field(decoder->cmd0[registers->precision], registers->size_bit, 2);
}

static struct feature_map feature_map(const struct decoder *decoder,
                                      const struct map_registers *registers, unsigned height,
                                      unsigned width, unsigned depth)
{
    struct feature_map map = {height, width, depth, element_bits(decoder, registers), no_access};

    if (storage(decoder, registers->precision) >= STORAGE_CHAINED)
        return map;
    map.access.region = field(decoder->cmd0[registers->region], 0, 3);
    map.access.bytes = (uint64_t)height * width * depth * (map.bits / 8);
    cover_tiles(decoder, registers,
                registers == &ofm_registers ? decoder_as_stored(decoder, map) : map, &map.access);
    return map;
}

static struct feature_map operand(const struct decoder *decoder,
                                  const struct map_registers *registers, unsigned broadcast,
                                  const struct feature_map *ofm)
{
    if (field(broadcast, is_u85(decoder) ? 3 : 7, 1)) /* a scalar, held in a register */
        return (struct feature_map){1, 1, 1, element_bits(decoder, registers), no_access};
    return feature_map(decoder, registers, broadcast & BROADCAST_HEIGHT ? 1 : ofm->height,
                       broadcast & BROADCAST_WIDTH ? 1 : ofm->width,
                       broadcast & BROADCAST_DEPTH ? 1 : ofm->depth);
}

static void decode_elementwise(const struct decoder *decoder, unsigned mode,
                               struct operation *kernel)
{
    const uint16_t *cmd0 = decoder->cmd0;

    kernel->kind = OPERATION_ELEMENTWISE;
    kernel->title = TITLE(elementwise_titles, mode, "elementwise");
    kernel->ifm = operand(decoder, &ifm_registers, is_u85(decoder) ? cmd0[REG_IFM_BROADCAST] : 0,
                          &kernel->ofm);
    if (!(unary_elementwise >> mode & 1))
        kernel->ifm2 = operand(decoder, &ifm2_registers, cmd0[REG_IFM2_BROADCAST], &kernel->ofm);
}

/* No register holds the input's height or width: it is whatever the window covers. */
static unsigned input_size(unsigned output, unsigned stride, unsigned window, unsigned padding,
                           bool upscaled)
{
    unsigned covered = (output - 1) * stride + window;
    unsigned size = covered > padding ? covered - padding : 1;

    return upscaled ? (size + 1) / 2 : size;
}

static void decode_window(const struct decoder *decoder, bool mixes_channels,
                          struct operation *kernel)
{
    const uint16_t *cmd0 = decoder->cmd0;
    const struct feature_map *ofm = &kernel->ofm;
    unsigned stride = cmd0[REG_KERNEL_STRIDE];
    bool upscaled = field(cmd0[REG_IFM_UPSCALE], 0, 2) != 0;

    kernel->stride_x = 1 + field(stride, 0, 1) + 2 * field(stride, 6, 1);
    kernel->stride_y = 1 + field(stride, 1, 1) + 2 * field(stride, 9, 1);
    kernel->dilation_x = 1 + field(stride, 3, 1);
    kernel->dilation_y = 1 + field(stride, 4, 1);
    kernel->kernel_width = cmd0[REG_KERNEL_WIDTH] / kernel->dilation_x + 1;
    kernel->kernel_height = cmd0[REG_KERNEL_HEIGHT] / kernel->dilation_y + 1;
    kernel->ifm =
        feature_map(decoder, &ifm_registers,
                    input_size(ofm->height, kernel->stride_y, cmd0[REG_KERNEL_HEIGHT] + 1u,
                               cmd0[REG_PAD_TOP] + cmd0[REG_PAD_BOTTOM], upscaled),
                    input_size(ofm->width, kernel->stride_x, cmd0[REG_KERNEL_WIDTH] + 1u,
                               cmd0[REG_PAD_LEFT] + cmd0[REG_PAD_RIGHT], upscaled),
                    mixes_channels ? cmd0[REG_IFM_DEPTH] + 1u : ofm->depth);
    if (is_u85(decoder) && field(cmd0[REG_ACC_FORMAT], 4, 2) == ACCUMULATOR_FROM_IFM2)
        kernel->ifm2 = feature_map(decoder, &ifm2_registers, ofm->height, ofm->width, ofm->depth);
}

static void add_constants(const struct decoder *decoder, unsigned region, unsigned base,
                          struct access *access)
{
    uint64_t bytes = (uint32_t)decoder->cmd1[base + 1];

    if (!bytes)
        return;
    access->region = field(decoder->cmd0[region], 0, 3);
    access->bytes += bytes;
    cover(access, decoder->cmd1[base], bytes);
}

static bool uses_two_cores(const struct decoder *decoder)
{
    return decoder->npu.kind == NPU_U65 && field(decoder->cmd0[REG_PARALLEL_MODE], 0, 1);
}

static void decode_weights(const struct decoder *decoder, struct operation *kernel)
{
    add_constants(decoder, REG_WEIGHT_REGION, REG_WEIGHT_BASE, &kernel->weights);
    if (is_u85(decoder) || uses_two_cores(decoder))
        add_constants(decoder, REG_WEIGHT_REGION, REG_WEIGHT1_BASE, &kernel->weights);
    if (is_u85(decoder)) {
        kernel->sparse = field(decoder->cmd0[REG_WEIGHT_FORMAT], 4, 1);
        add_constants(decoder, REG_WEIGHT_REGION, REG_U85_WEIGHT2_BASE, &kernel->weights);
        add_constants(decoder, REG_WEIGHT_REGION, REG_U85_WEIGHT3_BASE, &kernel->weights);
    }
}

static void decode_scales(const struct decoder *decoder, struct operation *kernel)
{
    if (field(decoder->cmd0[REG_OFM_PRECISION], 8, 1)) /* one scale for all, in a register */
        return;
    add_constants(decoder, REG_SCALE_REGION, REG_SCALE_BASE, &kernel->scales);
    if (uses_two_cores(decoder))
        add_constants(decoder, REG_SCALE_REGION, REG_U65_SCALE1_BASE, &kernel->scales);
}

/* The MAC array makes a microblock of pixels and output channels at once, from 8 inputs each. */
static unsigned output_channel_step(const struct decoder *decoder)
{
    static const unsigned microblock_pixels[8] = {1, 2, 4, 4, 8, 16, 16, 16};
    unsigned macs = decoder->npu.macs_per_cycle;

    if (is_u85(decoder))
        return MAX(8, macs / 8 / microblock_pixels[field(decoder->cmd0[REG_ACC_FORMAT], 8, 3)]);
    return macs == 32 ? 4 : uses_two_cores(decoder) ? 16 : 8;
}

/* Depth first, the U55 and U65 take 32 bytes of input channels a step, and the U85 16 channels. */
static unsigned input_channel_step(const struct decoder *decoder, unsigned bits)
{
    bool part_kernel = field(decoder->cmd0[REG_KERNEL_STRIDE], 2, 1);

    if (part_kernel)
        return 8;
    return is_u85(decoder) ? 16 : 32 * 8 / bits;
}

static void count_macs(const struct decoder *decoder, struct operation *kernel)
{
    bool full = kernel->kind == OPERATION_CONV;
    unsigned inputs = full ? kernel->ifm.depth : 1;
    double taps = (double)kernel->ofm.height * kernel->ofm.width * kernel->kernel_height *
                  kernel->kernel_width;

    kernel->ifm_depth_step = full ? input_channel_step(decoder, kernel->ifm.bits) : 1;
    kernel->ofm_depth_step = output_channel_step(decoder);
    kernel->macs = taps * inputs * kernel->ofm.depth;
    kernel->padded_macs = taps * rounded_up(inputs, kernel->ifm_depth_step) *
                          rounded_up(kernel->ofm.depth, kernel->ofm_depth_step);
}

static void decode_convolution(const struct decoder *decoder, const struct command *command,
                               struct operation *kernel)
{
    bool full = command->code == NPUPROF_OP_CONV;

    kernel->kind = full ? OPERATION_CONV : OPERATION_DEPTHWISE;
    kernel->title = full ? "conv" : "depthwise";
    decode_window(decoder, full, kernel);
    if (full && is_u85(decoder) && field(command->parameter, 0, 1)) {
        kernel->title = "matmul";
        kernel->ifm2 =
            feature_map(decoder, &ifm2_registers, 1, kernel->ofm.depth, kernel->ifm.depth);
    } else {
        decode_weights(decoder, kernel);
    }
    decode_scales(decoder, kernel);
    count_macs(decoder, kernel);
}

static void decode_pool(const struct decoder *decoder, unsigned mode, struct operation *kernel)
{
    kernel->kind = OPERATION_POOL;
    kernel->title = TITLE(pool_titles, mode, "pool");
    decode_window(decoder, mode == POOL_REDUCE_SUM, kernel);
    if (is_u85(decoder))
        decode_scales(decoder, kernel);
    if (mode == POOL_NONE && kernel->ifm2.bits) /* wide elements enter through the accumulators */
        kernel->ifm = (struct feature_map){.access = no_access};
}

static void decode_kernel(const struct decoder *decoder, const struct command *command,
                          struct operation *kernel)
{
    const uint16_t *cmd0 = decoder->cmd0;
    unsigned activation = field(cmd0[REG_ACTIVATION], 0, 5);
    unsigned mode = field(command->parameter, 0, 6);

    kernel->mode = mode;
    kernel->ofm = feature_map(decoder, &ofm_registers, cmd0[REG_OFM_HEIGHT] + 1u,
                              cmd0[REG_OFM_WIDTH] + 1u, cmd0[REG_OFM_DEPTH] + 1u);
    kernel->block_height = cmd0[REG_BLOCK_HEIGHT] + 1u;
    kernel->block_width = cmd0[REG_BLOCK_WIDTH] + 1u;
    kernel->block_depth = cmd0[REG_BLOCK_DEPTH] + 1u;
    kernel->feeds_next = storage(decoder, REG_OFM_PRECISION) == STORAGE_CHAINED;
    kernel->uses_table = is_u85(decoder) ? activation != 0 : activation >= 16;
    if (command->code == NPUPROF_OP_ELEMENTWISE) {
        decode_elementwise(decoder, mode, kernel);
    } else if (command->code == NPUPROF_OP_POOL) {
        decode_pool(decoder, mode, kernel);
    } else if (command->code == NPUPROF_OP_RESIZE) {
        kernel->kind = OPERATION_RESIZE;
        kernel->title = TITLE(resize_titles, mode, "resize");
        /* Here the kernel registers hold the input's size. */
        kernel->ifm = feature_map(decoder, &ifm_registers, cmd0[REG_KERNEL_HEIGHT] + 1u,
                                  cmd0[REG_KERNEL_WIDTH] + 1u, kernel->ofm.depth);
    } else {
        decode_convolution(decoder, command, kernel);
    }
}

static struct access dma_side(const struct decoder *decoder, bool source)
{
    const uint16_t *cmd0 = decoder->cmd0;
    const uint64_t *strides =
        &decoder->cmd1[source || !is_u85(decoder) ? REG_DMA_SOURCE_STRIDES
                                                  : REG_DMA_DESTINATION_STRIDES];
    unsigned region = cmd0[source ? REG_DMA_SOURCE_REGION : REG_DMA_DESTINATION_REGION];
    unsigned own_mode = field(is_u85(decoder) ? cmd0[REG_DMA_SOURCE_REGION] : region, 9, 2);
    unsigned mode = MAX(field(cmd0[REG_DMA_SOURCE_REGION], 9, 2),
                        field(cmd0[REG_DMA_DESTINATION_REGION], 9, 2));
    uint64_t length = (uint32_t)decoder->cmd1[REG_DMA_LENGTH];
    uint64_t rows = mode > 0 ? MAX(cmd0[REG_DMA_SIZE0], 1) : 1;
    uint64_t planes = mode > 1 ? MAX(cmd0[REG_DMA_SIZE1], 1) : 1;
    struct access access = {
        .region = field(region, 8, 1) ? REGION_NONE : (int)field(region, 0, 3),
        .address = decoder->cmd1[source ? REG_DMA_SOURCE : REG_DMA_DESTINATION],
        .bytes = length * rows * planes,
    };
    uint64_t span = access.bytes;

    if (own_mode && is_u85(decoder))
        span = (planes - 1) * strides[1] + (rows - 1) * strides[0] + length;
    else if (own_mode) /* the U65 states what it skips */
        span += (planes - 1) * strides[1] + planes * (rows - 1) * strides[0];
    access.end = access.address + span;
    return access;
}

static void decode_dma(const struct decoder *decoder, struct operation *dma)
{
    dma->kind = OPERATION_DMA;
    dma->source = dma_side(decoder, true);
    dma->destination = dma_side(decoder, false);
    if (dma->destination.region == REGION_NONE)
        dma->title = "table load";
    else if (is_u85(decoder) && field(decoder->cmd0[REG_DMA_SOURCE_REGION], 11, 1))
        dma->title = "gather";
    else if (is_u85(decoder) && field(decoder->cmd0[REG_DMA_DESTINATION_REGION], 11, 1))
        dma->title = "scatter";
    else
        dma->title = "dma";
}

static bool is_defined(const struct decoder *decoder, unsigned code)
{
    switch (code) {
    case NPUPROF_OP_STOP:
    case NPUPROF_OP_IRQ:
    case NPUPROF_OP_CONV:
    case NPUPROF_OP_DEPTHWISE:
    case NPUPROF_OP_POOL:
    case NPUPROF_OP_ELEMENTWISE:
    case NPUPROF_OP_DMA_START:
    case NPUPROF_OP_DMA_WAIT:
    case NPUPROF_OP_KERNEL_WAIT:
    case NPUPROF_OP_PMU_MASK:
        return true;
    case NPUPROF_OP_RESIZE:
    case NPUPROF_OP_BRANCH:
        return is_u85(decoder);
    default:
        return (code >= REG_PAD_TOP && code <= COMMAND_OPCODE_MASK) ||
               (code & ~COMMAND_OPCODE_MASK) == COMMAND_HAS_PAYLOAD;
    }
}

bool decoder_step(struct decoder *decoder, const uint32_t *words, uint32_t stream_bytes,
                  uint32_t offset, struct command *command, GError **error)
{
    if (offset % 4 || offset >= stream_bytes || stream_bytes - offset < 4)
        return fail(error, "the command stream has no command at offset %u", offset);
    uint32_t word = words[offset / 4];

    command->code = (uint16_t)word;
    command->parameter = word >> 16;
    command->bytes = 4 * npuprof_command_words(word);
    if (!is_defined(decoder, command->code))
        return fail(error,
                    "the command stream is damaged: 0x%08x at offset %u is no command of the %s",
                    word, offset, npu_title(decoder->npu).text);
    if (command->bytes > stream_bytes - offset)
        return fail(error, "the command stream ends inside the command at offset %u", offset);
    command->payload = command->bytes == 8 ? words[offset / 4 + 1] : 0;
    command->starts_operation =
        npuprof_command_is_kernel(word) || command->code == NPUPROF_OP_DMA_START;

    if (command->bytes == 8) {
        uint64_t high = decoder->npu.kind == NPU_U55 ? 0 : field(command->parameter, 0, 8);

        decoder->cmd1[command->code & COMMAND_OPCODE_MASK] = high << 32 | command->payload;
    } else if (!command->starts_operation) {
        decoder->cmd0[command->code] = command->parameter;
    } else {
        command->operation = (struct operation){
            .offset = offset,
            .ifm.access = no_access,
            .ifm2.access = no_access,
            .ofm.access = no_access,
            .weights = no_access,
            .scales = no_access,
            .source = no_access,
            .destination = no_access,
            .consumer = -1,
            .layer = -1,
            .estimate_cycles = UNKNOWN,
        };
        if (command->code == NPUPROF_OP_DMA_START)
            decode_dma(decoder, &command->operation);
        else
            decode_kernel(decoder, command, &command->operation);
    }
    return true;
}
