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

/* Returns how many there are, or 0 for a fault. Numbers are short and their lengths vary, so a
 * branch at the end of each would cost more than the rest of the loop. */
static uint32_t read_numbers(const char *at, const char *end, uint32_t *numbers)
{
    const uint8_t *values = digit_values();
    uint64_t sum = 0, all_sums = 0, weight = 1, all_weights = 0;
    unsigned all_digits = 0;
    uint32_t count = 0;

    for (; at < end; at++) {
        unsigned digit = values[(uint8_t)*at];
        bool is_last = digit < NPUPROF_DIGIT_MORE;

        sum += digit % NPUPROF_DIGIT_MORE * weight;
        all_digits |= digit;
        all_sums |= sum;
        all_weights |= weight;
        numbers[count] = (uint32_t)sum;
        count += is_last;
        sum *= !is_last;
        weight = is_last ? 1 : weight * NPUPROF_DIGIT_MORE;
    }
    bool fit = (all_sums | all_weights) <= UINT32_MAX;
    return fit && all_digits != NOT_A_DIGIT && weight == 1 ? count : 0;
}

static const char *start_of_last_number(const char *end)
{
    const char *at = end - 1;

    while (digit_values()[(uint8_t)at[-1]] >= NPUPROF_DIGIT_MORE)
        at--;
    return at;
}

enum record_state record_decode(const char **at, const char *end, struct record *record)
{
    const char *start = find_start(*at, end);
    uint32_t numbers[NPUPROF_LINE_MAX];

    if (!start)
        return RECORD_ABSENT;
    *at = start + START_LENGTH;
    if (memcmp(start, NPUPROF_LINE_START, START_LENGTH) != 0)
        return RECORD_OTHER_VERSION;
    end = memchr(start, NPUPROF_TERMINATOR, (size_t)MIN(end - start, NPUPROF_LINE_MAX));
    uint32_t count = end ? read_numbers(*at, end, numbers) : 0;
    if (count <= NPUPROF_HEAD_NUMBERS)
        return RECORD_DAMAGED;
    *at = end;
    if (numbers[count - 1] !=
        crc32(0, (const Bytef *)start, (uInt)(start_of_last_number(end) - start)))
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
