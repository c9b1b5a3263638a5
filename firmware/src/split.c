/* A segment is the payload's header, earlier table loads, the last write of every register, the
 * stream's own commands up to the next cut, DMA_WAIT and STOP. Cuts fall just before an operation,
 * so the set-up of the next one is parsed while this one runs, as it is in the whole stream. */
#include "split.h"

#include <stddef.h>

#include "../../format/stream.h"
#include "compiler.h"

enum {
    SET_OFM_PRECISION = 0x114,
    SET_ACC_FORMAT = 0x124,
    SET_ACTIVATION = 0x125,
    SET_DMA_SOURCE_REGION = 0x130,
    SET_DMA_DESTINATION_REGION = 0x131,
    SET_DMA_DESTINATION = 0x4031,
    SET_DMA_LENGTH = 0x4032,
};

#define CONSTANTS_REGION 0u
#define REGION_INSIDE_NPU 0x100u
#define STORAGE_CHAINED 2u
#define ACC_INPUT_MASK 0x30u
#define ACC_INPUT_KEEP 0x10u
#define ACC_NO_OUTPUT 0x40u
#define U55_TABLE_ACTIVATION 0x10u
#define SLOT_BYTES 256u

/* Why the segment cannot end yet. */
enum {
    HOLD_EMPTY = 1,
    HOLD_TABLE = 2,
    HOLD_CHAIN = 4,
    HOLD_ACCUMULATORS = 8,
};

/* A bit for each register number. */
static const uint16_t known_registers[16] = {
    0xbfbf, 0x9dfe, 0xffff, 0x001f, 0x007f, 0x007f, 0x00ff, 0x03ff,
    0xbe23, 0,      0,      0,      0x007f, 0x00ff, 0x00ff,
};

/* From 0 to 255. No register's code has bit 6, so that tells the two-word commands apart. */
static uint32_t register_number(uint32_t command)
{
    return (command | (command >> 8 & 0x40)) & 0xff;
}

static bool sets_register(uint32_t command)
{
    uint32_t family = command & 0xff40;
    uint32_t number = register_number(command);

    return (family == 0x100 || family == 0x4000) && known_registers[number / 16] >> number % 16 & 1;
}

/* OFM_PRECISION, and of IFM and IFM2 the precision, zero point, region, tiles, bases and strides.
 */
static bool is_spoilt_by_chain(uint16_t code)
{
    uint32_t row = code & 0x4070;

    return code == SET_OFM_PRECISION || row == 0x4000 || (row == 0 && 0x9e20 >> code % 16 & 1);
}

static void insert_word(struct npuprof_splitter *splitter, uint32_t word)
{
    uint32_t at = splitter->cursor++;
    uint32_t length = ++splitter->length;

    for (uint32_t *segment = splitter->segment; segment && at < length; at++) {
        uint32_t moved = segment[at];

        segment[at] = word;
        word = moved;
    }
}

static void insert(struct npuprof_splitter *splitter, const uint32_t *command)
{
    insert_word(splitter, command[0]);
    if (npuprof_command_words(command[0]) > 1)
        insert_word(splitter, command[1]);
}

/* 0 if it was never written. */
#define VALUE(splitter, code) ((uint32_t)(splitter)->values[((code) | ((code) >> 8 & 0x40)) & 0xff])

static void remember(struct npuprof_splitter *splitter, const uint32_t *command)
{
    const uint32_t **write = splitter->writes;
    uint16_t code = (uint16_t)*command;

    splitter->values[register_number(code)] =
        (uint16_t)(npuprof_command_words(code) > 1 ? command[1] : command[0] >> 16);
    do {
        const uint32_t *older = *write;

        *write++ = command;
        command = older;
    } while (command && (uint16_t)*command != code);
}

/* Vela writes these again before it relies on them; a replay would leave them "chained". */
static OUT_OF_LINE void forget_chain(struct npuprof_splitter *splitter)
{
    const uint32_t **kept = splitter->writes;

    for (const uint32_t **write = kept; *write; write++) {
        const uint32_t *command = *write;

        *write = NULL;
        if (!is_spoilt_by_chain((uint16_t)*command))
            *kept++ = command;
    }
}

static bool note_table_load(struct npuprof_splitter *splitter, const uint32_t *start)
{
    uint32_t first = VALUE(splitter, SET_DMA_DESTINATION) / SLOT_BYTES % SPLIT_TABLE_SLOTS;
    uint32_t last = first + (VALUE(splitter, SET_DMA_LENGTH) - 1) / SLOT_BYTES;
    const uint32_t **load = splitter->loads[first];

    if (last >= SPLIT_TABLE_SLOTS)
        return false;
    uint32_t slots = (2u << last) - (1u << first);
    for (uint32_t i = SPLIT_TABLE_SLOTS; i--;)
        if (splitter->table_slots[i] & slots)
            splitter->table_slots[i] = 0;
    /* Anything but constants may have been overwritten by the time of a reload. */
    if (VALUE(splitter, SET_DMA_SOURCE_REGION) == CONSTANTS_REGION)
        splitter->table_slots[first] = (uint8_t)slots;
    splitter->present_slots |= slots;

    for (const uint32_t **write = splitter->writes; *write; write++)
        if (((*write)[0] & 0xf0) == (SET_DMA_SOURCE_REGION & 0xf0))
            *load++ = *write;
    *load = start;
    return true;
}

/* Has the segment start by loading the table that the kernel names, unless it is there already. */
static OUT_OF_LINE bool provide_table(struct npuprof_splitter *splitter)
{
    uint32_t activation = VALUE(splitter, SET_ACTIVATION);
    uint32_t function = activation & 0x1f;
    uint32_t first = activation % SPLIT_TABLE_SLOTS;
    uint32_t size = 1;

    if (function < (splitter->is_u85 ? 1 : U55_TABLE_ACTIVATION))
        return true;
    if (splitter->is_u85) {
        /* A digit for each function below 8, from the right. */
        size = function < 8 ? 0x48218818u >> 4 * function & 0xf : SPLIT_TABLE_SLOTS;
        first = (activation >> 5 & 7) * size;
    }
    if (first >= SPLIT_TABLE_SLOTS)
        return false;
    uint32_t named = ((1u << size) - 1) << first;
    uint32_t slots = splitter->table_slots[first];
    const uint32_t *const *load = splitter->loads[first];

    if (!(named & ~splitter->present_slots))
        return true;
    if (named & ~slots)
        return false;
    splitter->present_slots |= slots;
    splitter->reloaded_slots |= slots;
    splitter->cursor = splitter->header;
    do
        insert(splitter, *load);
    while ((uint16_t)(*load++)[0] != NPUPROF_OP_DMA_START);
    insert_word(splitter, NPUPROF_OP_DMA_WAIT);
    splitter->cursor = splitter->length;
    return true;
}

static void begin_segment(struct npuprof_splitter *splitter)
{
    const uint32_t **write = splitter->writes;

    splitter->length = splitter->cursor = splitter->reloaded_slots = splitter->present_slots = 0;
    splitter->start = splitter->end;
    while (splitter->length < splitter->header)
        insert_word(splitter, splitter->payload[splitter->length]);
    while (*write)
        write++;
    while (write > splitter->writes)
        insert(splitter, *--write);
}

static void end_segment(struct npuprof_splitter *splitter, uint32_t stop)
{
    insert_word(splitter, NPUPROF_OP_DMA_WAIT);
    insert_word(splitter, stop);
    if (!splitter->segment)
        return;
    if (splitter->payload[0] == NPUPROF_COP2) {
        uint32_t words = splitter->length - NPUPROF_COP2_FIRST_ENTRY;

        splitter->segment[NPUPROF_COP2_BYTES] = words * 4;
        splitter->segment[NPUPROF_COP2_FIRST_ENTRY + NPUPROF_ENTRY_BYTES] =
            (words - NPUPROF_ENTRY_BODY) * 4;
    } else {
        uint32_t words = splitter->length - splitter->header;

        splitter->segment[splitter->header - 1] = words << 16 | NPUPROF_ACTION_STREAM;
    }
}

enum npuprof_split npuprof_split_next(struct npuprof_splitter *splitter)
{
    uint32_t holds = HOLD_EMPTY;
    bool has_kernel = false;

    begin_segment(splitter);
    const uint32_t *command;
    for (;; splitter->end += npuprof_command_words(*command)) {
        if (splitter->end > splitter->stop)
            return NPUPROF_SPLIT_PAYLOAD;
        command = &splitter->payload[splitter->header + splitter->end];
        uint32_t code = (uint16_t)*command;

        if (splitter->end == splitter->stop) {
            if (code != NPUPROF_OP_STOP)
                return NPUPROF_SPLIT_PAYLOAD;
            break;
        }
        if (sets_register(code)) {
            remember(splitter, command);
        } else if (code == NPUPROF_OP_DMA_START) {
            uint32_t loads_table = VALUE(splitter, SET_DMA_DESTINATION_REGION) & REGION_INSIDE_NPU;
            uint32_t not_weights =
                loads_table | (VALUE(splitter, SET_DMA_SOURCE_REGION) ^ CONSTANTS_REGION);

            if (!holds && (not_weights || !splitter->keep_overlap || !has_kernel))
                break;
            holds &= ~(uint32_t)HOLD_EMPTY;
            if (loads_table) {
                holds |= HOLD_TABLE;
                if (!note_table_load(splitter, command))
                    return NPUPROF_SPLIT_TABLE;
            }
        } else if (npuprof_command_is_kernel(code) && code != NPUPROF_OP_DEPTHWISE + 1) {
            uint32_t held = holds;

            if (!holds)
                break;
            if (!provide_table(splitter))
                return NPUPROF_SPLIT_TABLE;
            holds &= HOLD_ACCUMULATORS;
            if (splitter->is_u85 && code != NPUPROF_OP_ELEMENTWISE) {
                uint32_t format = VALUE(splitter, SET_ACC_FORMAT);

                if (!holds && (format & ACC_INPUT_MASK) == ACC_INPUT_KEEP)
                    return NPUPROF_SPLIT_ACCUMULATORS;
                holds = format & ACC_NO_OUTPUT ? HOLD_ACCUMULATORS : 0;
            }
            if (splitter->is_u85 && VALUE(splitter, SET_OFM_PRECISION) >> 14 == STORAGE_CHAINED)
                holds |= HOLD_CHAIN;
            else if (held & HOLD_CHAIN)
                forget_chain(splitter);
            has_kernel = true;
        } else if (code != NPUPROF_OP_DMA_WAIT && code != NPUPROF_OP_KERNEL_WAIT) {
            return NPUPROF_SPLIT_COMMAND;
        }
        insert(splitter, command);
    }
    end_segment(splitter, splitter->payload[splitter->header + splitter->stop]);
    return NPUPROF_SPLIT_OK;
}
