/* What both sides must agree on about a command stream: its commands, and its identity. */
#ifndef NPUPROF_FORMAT_STREAM_H
#define NPUPROF_FORMAT_STREAM_H

#include <stdint.h>

#define NPUPROF_COP1 0x31504f43u
#define NPUPROF_COP2 0x32504f43u

/* Words of a COP2 payload: its head, and then of each entry. */
enum {
    NPUPROF_COP2_BYTES = 2, /* of all the entries */
    NPUPROF_COP2_FIRST_ENTRY = 4,
};
enum {
    NPUPROF_ENTRY_TYPE,
    NPUPROF_ENTRY_BYTES, /* of its body */
    NPUPROF_ENTRY_BODY,  /* for a stream: the length of its metadata, that, and the commands */
};
#define NPUPROF_ENTRY_TYPE_STREAM 1

/* The low byte of a COP1 payload's action words. */
enum {
    NPUPROF_ACTION_CONFIG = 1,
    NPUPROF_ACTION_STREAM = 2,
    NPUPROF_ACTION_PADDING = 5,
};

/* The low 16 bits of a command's first word. */
enum {
    NPUPROF_OP_STOP = 0x00,
    NPUPROF_OP_IRQ = 0x01,
    NPUPROF_OP_CONV = 0x02,
    NPUPROF_OP_DEPTHWISE = 0x03,
    NPUPROF_OP_POOL = 0x05,
    NPUPROF_OP_ELEMENTWISE = 0x06,
    NPUPROF_OP_RESIZE = 0x07,
    NPUPROF_OP_DMA_START = 0x10,
    NPUPROF_OP_DMA_WAIT = 0x11,
    NPUPROF_OP_KERNEL_WAIT = 0x12,
    NPUPROF_OP_PMU_MASK = 0x13,
    NPUPROF_OP_BRANCH = 0x4100,
};

static inline uint32_t npuprof_command_words(uint32_t command)
{
    return 1 + (command >> 14 & 1);
}

static inline int npuprof_command_is_kernel(uint32_t command)
{
    return (command & 0xffff) - NPUPROF_OP_CONV <= NPUPROF_OP_RESIZE - NPUPROF_OP_CONV;
}

/* The length, in words, that a stream action announces. */
static inline uint32_t npuprof_action_words(uint32_t action)
{
    return (action & 0xff00) << 8 | action >> 16;
}

/* Each step is a bijection, so streams that differ in one word never share a hash. */
static inline uint32_t npuprof_stream_hash(const uint32_t *words, uint32_t count)
{
    uint32_t hash = count;

    while (count--)
        hash = ((hash << 13 | hash >> 19) ^ *words++) * 0x9e3779b1u;
    return hash;
}

#endif
