/* Builds one capture line, and keeps lines in memory where there is no console. */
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

size_t npuprof_seal_line(struct npuprof_line *line)
{
    put_number(line, crc_of(line->text, line->end));

    char *end = line->end;
    *end++ = NPUPROF_TERMINATOR;
    *end++ = '\n';
    return (size_t)(end - line->text);
}

void npuprof_line_end(struct npuprof_line *line)
{
    line->send(line);
    line->head[NPUPROF_HEAD_NUMBER]++;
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

/* A console in memory, for a debugger to read. It is a ring, so the latest flushes survive. */
void npuprof_write_to_memory(uint32_t *memory, size_t memory_bytes, const char *text, size_t length)
{
    /* A debugger may stop the CPU between any two stores. */
    volatile uint32_t *head = memory;
    volatile char *ring = (char *)&memory[NPUPROF_DUMP_WORDS];
    uint32_t capacity = (uint32_t)(memory_bytes - NPUPROF_DUMP_WORDS * sizeof *memory);

    NPUPROF_ASSERT(memory_bytes > NPUPROF_DUMP_WORDS * sizeof *memory);
    head[NPUPROF_DUMP_CAPACITY] = capacity;
    head[NPUPROF_DUMP_VERSION] = NPUPROF_DUMP_VERSION_WORD;
    head[NPUPROF_DUMP_MAGIC] = NPUPROF_DUMP_MAGIC_WORD;
    for (size_t i = 0; i < length; i++) {
        uint32_t next = head[NPUPROF_DUMP_NEXT];

        ring[next++] = text[i];
        if (next == capacity) {
            next = 0;
            head[NPUPROF_DUMP_WRAPPED] = 1;
        }
        head[NPUPROF_DUMP_NEXT] = next;
    }
}
