#include "input/capture/record.h"

#include <string.h>
#include <zlib.h>

enum {
    MARKER_LENGTH = sizeof NPUPROF_MARKER - 1,
    START_LENGTH = sizeof NPUPROF_LINE_START - 1,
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

/* Returns the end of the number, or NULL. */
static const char *read_number(const uint8_t *values, const char *at, const char *end,
                               uint32_t *number)
{
    uint64_t sum = 0;

    for (unsigned shift = 0; at < end && shift < 32; shift += NPUPROF_DIGIT_BITS) {
        unsigned digit = values[(uint8_t)*at++];

        sum |= (uint64_t)(digit % NPUPROF_DIGIT_MORE) << shift;
        if (digit < NPUPROF_DIGIT_MORE) {
            *number = (uint32_t)sum;
            return sum <= UINT32_MAX ? at : NULL;
        }
        if (digit == NOT_A_DIGIT)
            break;
    }
    return NULL;
}

enum record_state record_decode(const char **at, const char *end, struct record *record)
{
    const char *start = find_start(*at, end);
    const char *last_number = NULL;
    uint32_t numbers[NPUPROF_LINE_MAX];
    uint32_t count = 0;

    if (!start)
        return RECORD_ABSENT;
    *at = start + START_LENGTH;
    if (memcmp(start, NPUPROF_LINE_START, START_LENGTH) != 0)
        return RECORD_OTHER_VERSION;
    const uint8_t *values = digit_values();
    end = MIN(end, start + MIN(end - start, NPUPROF_LINE_MAX));
    const char *next = *at;
    while (next == end || *next != NPUPROF_TERMINATOR) {
        last_number = next;
        next = read_number(values, next, end, &numbers[count++]);
        if (!next)
            return RECORD_DAMAGED;
    }
    *at = next;
    if (count <= NPUPROF_HEAD_NUMBERS ||
        numbers[count - 1] != crc32(0, (const Bytef *)start, (uInt)(last_number - start)))
        return RECORD_DAMAGED;
    record->tag = numbers[NPUPROF_HEAD_TAG];
    record->flush = numbers[NPUPROF_HEAD_FLUSH];
    record->number = numbers[NPUPROF_HEAD_NUMBER];
    record->type = numbers[NPUPROF_HEAD_TYPE];
    record->subject = numbers[NPUPROF_HEAD_SUBJECT];
    record->crc = numbers[count - 1];
    record->count = count - 1 - NPUPROF_HEAD_NUMBERS;
    memcpy(record->fields, numbers + NPUPROF_HEAD_NUMBERS, record->count * sizeof *numbers);
    return RECORD_WHOLE;
}

struct record *record_copy(const struct record *record)
{
    return g_memdup2(record, offsetof(struct record, fields) + record->count * sizeof(uint32_t));
}
