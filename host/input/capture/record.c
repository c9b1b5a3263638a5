#include "input/capture/record.h"

#include <string.h>
#include <zlib.h>

enum {
    MARKER_LENGTH = sizeof NPUPROF_MARKER - 1,
    START_LENGTH = sizeof NPUPROF_LINE_START - 1,
    STORE_BLOCK_BYTES = 4096,
};

#define NOT_A_DIGIT UINT8_MAX

static const uint8_t *digit_values(void)
{
    static uint8_t values[256];

    if (!values[0]) {
        memset(values, NOT_A_DIGIT, sizeof values);
        for (uint8_t digit = 0; NPUPROF_DIGITS[digit]; digit++)
            values[(uint8_t)NPUPROF_DIGITS[digit]] = digit;
    }
    return values;
}

/* The marker, a version digit and a colon. */
static const char *find_start(const char *at, const char *end)
{
    while (at < end && (at = memchr(at, NPUPROF_MARKER[0], (size_t)(end - at)))) {
        if (end - at >= START_LENGTH && !memcmp(at, NPUPROF_MARKER, MARKER_LENGTH) &&
            g_ascii_isdigit(at[MARKER_LENGTH]) && at[MARKER_LENGTH + 1] == ':')
            return at;
        at++;
    }
    return NULL;
}

/* The line's terminator is no digit, and so stops it. */
static bool read_number(const char **at, uint32_t *number)
{
    const uint8_t *values = digit_values();
    uint64_t sum = 0;

    for (unsigned place = 0; place < NPUPROF_MAX_DIGITS; place++) {
        uint64_t digit = values[(uint8_t)(*at)[place]];

        if (digit == NOT_A_DIGIT)
            return false;
        sum |= digit % NPUPROF_DIGIT_MORE << place * NPUPROF_DIGIT_BITS;
        if (digit < NPUPROF_DIGIT_MORE) {
            *at += place + 1;
            *number = (uint32_t)sum;
            return sum <= UINT32_MAX;
        }
    }
    return false;
}

/* NULL for a fault. */
static const struct record_body *read_body(struct record_decoder *decoder, const char *at,
                                           const char *end)
{
    size_t length = (size_t)(end - at);
    size_t key = (length * 64 + (uint8_t)at[0]) * 64 + (uint8_t)at[1];
    struct record_body *body = &decoder->bodies[key % RECORD_BODIES_KEPT];

    if (body->length == length && !memcmp(body->text, at, length))
        return body;
    memcpy(body->text, at, length);
    body->length = body->count = 0;
    while (at < end)
        if (!read_number(&at, &body->numbers[body->count++]))
            return NULL;
    body->length = length;
    return body;
}

static const char *start_of_last_number(const char *first, const char *end)
{
    const uint8_t *values = digit_values();
    const char *at = end - 1;

    while (at > first && values[(uint8_t)at[-1]] >= NPUPROF_DIGIT_MORE)
        at--;
    return at;
}

static bool read_record(struct record_decoder *decoder, const char *start, const char *end,
                        struct record *record)
{
    const char *at = start + START_LENGTH;
    const char *body_end = start_of_last_number(at, end), *crc = body_end;

    if (!read_number(&at, &record->tag) || !read_number(&at, &record->flush) ||
        !read_number(&at, &record->number) || at >= body_end || !read_number(&crc, &record->crc) ||
        record->crc != crc32(0, (const Bytef *)start, (uInt)(body_end - start)))
        return false;
    const struct record_body *body = read_body(decoder, at, body_end);
    if (!body || body->count < 2)
        return false;
    record->type = body->numbers[0];
    record->subject = body->numbers[1];
    record->count = body->count - 2;
    memcpy(record->fields, body->numbers + 2, record->count * sizeof *record->fields);
    return true;
}

enum record_state record_decode(struct record_decoder *decoder, const char **at, const char *end,
                                struct record *record)
{
    const char *start = find_start(*at, end);

    if (!start)
        return RECORD_ABSENT;
    *at = start + START_LENGTH;
    if (memcmp(start, NPUPROF_LINE_START, START_LENGTH) != 0)
        return RECORD_OTHER_VERSION;
    end = memchr(start, NPUPROF_TERMINATOR, (size_t)MIN(end - start, NPUPROF_LINE_MAX));
    if (!end || !read_record(decoder, start, end, record))
        return RECORD_DAMAGED;
    *at = end + 1;
    return RECORD_WHOLE;
}

struct record *record_store_copy(struct record_store *store, const struct record *record)
{
    size_t size = offsetof(struct record, fields) + record->count * sizeof *record->fields;

    if (size > store->room) {
        store->blocks = g_slist_prepend(store->blocks, g_malloc(STORE_BLOCK_BYTES));
        store->room = STORE_BLOCK_BYTES;
    }
    store->room -= size;
    return memcpy((char *)store->blocks->data + store->room, record, size);
}

void record_store_clear(struct record_store *store)
{
    g_slist_free_full(store->blocks, g_free);
}
