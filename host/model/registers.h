/* The registers that a command stream sets, as indices into struct decoder. */
#ifndef NPUPROF_MODEL_REGISTERS_H
#define NPUPROF_MODEL_REGISTERS_H

enum {
    COMMAND_OPCODE_MASK = 0x3ff,
    COMMAND_HAS_PAYLOAD = 0x4000,
};

enum {
    BRICK_CHANNELS = 16, /* of the NHCWB16 layout */
};

/* Parameters of the kernel commands. */
enum {
    POOL_MAX = 0,
    POOL_REDUCE_SUM = 2,
    POOL_NONE = 4,
    ELEMENTWISE_MULTIPLY = 0,
    ELEMENTWISE_ADD = 1,
    ELEMENTWISE_SUBTRACT = 2,
    ELEMENTWISE_DIVIDE = 11,
    RESIZE_BILINEAR = 0,
};

enum cmd0_register {
    REG_PAD_TOP = 0x100,
    REG_PAD_LEFT = 0x101,
    REG_PAD_RIGHT = 0x102,
    REG_PAD_BOTTOM = 0x103,
    REG_IFM_DEPTH = 0x104,
    REG_IFM_PRECISION = 0x105,
    REG_IFM_UPSCALE = 0x107,
    REG_IFM_BROADCAST = 0x108,
    REG_IFM_TILES = 0x10a, /* width 0, height 0, height 1 */
    REG_IFM_REGION = 0x10f,
    REG_OFM_WIDTH = 0x111,
    REG_OFM_HEIGHT = 0x112,
    REG_OFM_DEPTH = 0x113,
    REG_OFM_PRECISION = 0x114,
    REG_BLOCK_WIDTH = 0x115,
    REG_BLOCK_HEIGHT = 0x116,
    REG_BLOCK_DEPTH = 0x117,
    REG_OFM_TILES = 0x11a,
    REG_OFM_REGION = 0x11f,
    REG_KERNEL_WIDTH = 0x120,
    REG_KERNEL_HEIGHT = 0x121,
    REG_KERNEL_STRIDE = 0x122,
    REG_PARALLEL_MODE = 0x123,
    REG_ACC_FORMAT = 0x124,
    REG_ACTIVATION = 0x125,
    REG_WEIGHT_REGION = 0x128,
    REG_SCALE_REGION = 0x129,
    REG_WEIGHT_FORMAT = 0x12e,
    REG_BLOCK_DEPENDENCY = 0x12f,
    REG_DMA_SOURCE_REGION = 0x130,
    REG_DMA_DESTINATION_REGION = 0x131,
    REG_DMA_SIZE0 = 0x132,
    REG_DMA_SIZE1 = 0x133,
    REG_IFM2_BROADCAST = 0x180,
    REG_IFM2_PRECISION = 0x185,
    REG_IFM2_TILES = 0x18a,
    REG_IFM2_REGION = 0x18f,
};

enum cmd1_register {
    REG_IFM_BASES = 0x00, /* four tiles, then strides X, Y and C */
    REG_OFM_BASES = 0x10,
    REG_WEIGHT_BASE = 0x20, /* each base is followed by its length */
    REG_SCALE_BASE = 0x22,
    REG_DMA_SOURCE = 0x30,
    REG_DMA_DESTINATION = 0x31,
    REG_DMA_LENGTH = 0x32,
    REG_DMA_SOURCE_STRIDES = 0x33, /* U85; the U65 has one pair of skips here */
    REG_DMA_DESTINATION_STRIDES = 0x35,
    REG_IFM2_BASES = 0x80,
    REG_WEIGHT1_BASE = 0x90,
    REG_U65_SCALE1_BASE = 0x92,
    REG_U85_WEIGHT2_BASE = 0x92,
    REG_U85_WEIGHT3_BASE = 0x94,
};

#endif
