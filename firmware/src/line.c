/* Builds one capture line and hands it to the port. */
#include "internal.h"

#define START_BYTES (sizeof NPUPROF_LINE_START - 1)
/* The tag, flush, line number, type and subject, at their longest. */
#define HEAD_DIGITS (4 + NPUPROF_MAX_DIGITS + NPUPROF_MAX_DIGITS + 1 + 4)
/* One more number, the CRC and the line's end. */
#define TAIL_BYTES (2 * NPUPROF_MAX_DIGITS + sizeof ".\n" - 1)
/* It does not depend on the actual head, so that both copies of a text break at the same places. */
#define ROOM_FOR_ITEMS (NPUPROF_LINE_MAX - START_BYTES - HEAD_DIGITS - TAIL_BYTES)

static OUT_OF_LINE void put_number(struct npuprof_line *line, uint32_t number)
{
    for (; number >= NPUPROF_DIGIT_MORE; number >>= NPUPROF_DIGIT_BITS)
        *line->end++ = NPUPROF_DIGITS[NPUPROF_DIGIT_MORE + number % NPUPROF_DIGIT_MORE];
    *line->end++ = NPUPROF_DIGITS[number];
}

static OUT_OF_LINE void put_numbers(struct npuprof_line *line, const record_word *numbers,
                                    uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        put_number(line, numbers[i]);
}

static OUT_OF_LINE void begin_line(struct npuprof_line *line, enum npuprof_record type)
{
    npuprof_copy(line->text, NPUPROF_LINE_START, START_BYTES);
    line->end = line->text + START_BYTES;
    line->head[NPUPROF_HEAD_TYPE] = type;
    put_numbers(line, line->head, NPUPROF_HEAD_NUMBERS);
}

static uint32_t crc_of(const char *text, const char *end)
{
    uint32_t crc = UINT32_MAX;

    for (; text != end; text++) {
        crc ^= (uint8_t)*text;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc & 1) ? (crc >> 1) ^ NPUPROF_CRC_POLYNOMIAL : crc >> 1;
    }
    return ~crc;
}

void npuprof_line_end(struct npuprof_line *line)
{
    const struct npuprof_port *port = &line->profiler->config.port;

    put_number(line, crc_of(line->text, line->end));
    line->head[NPUPROF_HEAD_NUMBER]++;

    char *end = line->end;
    *end++ = NPUPROF_TERMINATOR;
    *end++ = '\n';
    port->write(port->context, line->text, (size_t)(end - line->text));
}

void npuprof_print(struct npuprof_line *line, enum npuprof_record type, const void *fields,
                   uint32_t count)
{
    begin_line(line, type);
    put_numbers(line, fields, count);
    npuprof_line_end(line);
}

void npuprof_print_item(struct npuprof_line *line, enum npuprof_record type, uint32_t position,
                        uint32_t item)
{
    bool is_first = position == 0;

    if (is_first || line->end > line->full) {
        if (!is_first)
            npuprof_line_end(line);
        begin_line(line, type);
        line->full = line->end + ROOM_FOR_ITEMS;
        put_number(line, position);
    }
    put_number(line, item);
}
