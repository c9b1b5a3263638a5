/* What both sides must agree on about a command stream: its commands, and its identity. */
#ifndef NPUPROF_FORMAT_STREAM_H
#define NPUPROF_FORMAT_STREAM_H

#include <stdbool.h>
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
#define COMMAND(code, name, npus) NPUPROF_##name = (code),
#include "commands.def"
#undef COMMAND
};

#define NPUPROF_COMMAND_HAS_PAYLOAD 0x4000u

static inline uint32_t npuprof_command_words(uint32_t command)
{
    return (command & NPUPROF_COMMAND_HAS_PAYLOAD) ? 2 : 1;
}

static inline bool npuprof_command_is_kernel(uint32_t command)
{
    uint16_t code = (uint16_t)command;

    return code >= NPUPROF_OP_CONV && code <= NPUPROF_OP_RESIZE;
}

/* The length, in words, that a stream action announces. */
static inline uint32_t npuprof_action_words(uint32_t action)
{
    return (action & 0xff00) << 8 | action >> 16;
}

/* Each step is a bijection, so streams that differ in one word never share a hash. */
static inline uint32_t npuprof_hash_step(uint32_t hash, uint32_t word)
{
    uint32_t rotated = hash << 13 | hash >> 19;

    return (rotated ^ word) * 0x9e3779b1u;
}

static inline uint32_t npuprof_stream_hash(const uint32_t *words, uint32_t count)
{
    uint32_t hash = count;

    for (uint32_t i = 0; i < count; i++)
        hash = npuprof_hash_step(hash, words[i]);
    return hash;
}

#endif
