/* One capture line, decoded. */
#ifndef NPUPROF_INPUT_CAPTURE_RECORD_H
#define NPUPROF_INPUT_CAPTURE_RECORD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "format/capture.h"

#define RECORD_BODIES_KEPT 61

struct record {
    uint32_t tag, flush, number;
    uint32_t type, subject;
    uint32_t crc;
    uint32_t count;
    uint32_t fields[NPUPROF_LINE_MAX]; /* a stored copy holds only `count` */
};

enum record_state {
    RECORD_ABSENT, /* no marker in what is left of the line */
    RECORD_WHOLE,
    RECORD_DAMAGED,
    RECORD_OTHER_VERSION,
};

/* Most records say what a recent one said, so their numbers are kept. Starts zeroed. */
struct record_decoder {
    struct record_body {
        size_t length;
        char text[NPUPROF_LINE_MAX]; /* from the type to the last field */
        uint32_t count;
        uint32_t numbers[NPUPROF_LINE_MAX];
    } bodies[RECORD_BODIES_KEPT];
};

/* Decodes the next record from `*at`, and moves `*at` past it. */
enum record_state record_decode(struct record_decoder *decoder, const char **at, const char *end,
                                struct record *record);

/* Room for copies of records, which are freed together. Starts zeroed. */
struct record_store {
    GSList *blocks;
    size_t room; /* in the first */
};

struct record *record_store_copy(struct record_store *store, const struct record *record);
void record_store_clear(struct record_store *store);

/* A field, or 0 past the end of the record. */
static inline uint32_t field_bits(const struct record *record, uint32_t index)
{
    return index < record->count ? record->fields[index] : 0;
}

static inline double field(const struct record *record, uint32_t index)
{
    return (double)field_bits(record, index);
}

/* Two fields, the low half first. */
static inline uint64_t wide_bits(const struct record *record, uint32_t index)
{
    return (uint64_t)field_bits(record, index + 1) << 32 | field_bits(record, index);
}

static inline double wide_field(const struct record *record, uint32_t index)
{
    return (double)wide_bits(record, index);
}

#endif
