/* Captures. Each line is given a right CRC, or next to no change would get past it. */
#include "support.h"

#include "format/capture.h"

static void append_crc(GString *text, size_t start)
{
    uint32_t crc = UINT32_MAX;

    for (size_t at = start; at < text->len; at++) {
        crc ^= (uint8_t)text->str[at];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? NPUPROF_CRC_POLYNOMIAL : 0);
    }
    for (crc = ~crc; crc >= NPUPROF_DIGIT_MORE; crc >>= NPUPROF_DIGIT_BITS)
        g_string_append_c(text, NPUPROF_DIGITS[crc % NPUPROF_DIGIT_MORE + NPUPROF_DIGIT_MORE]);
    g_string_append_c(text, NPUPROF_DIGITS[crc]);
}

/* In the input, '!' stands for a line's CRC and terminator. */
static GString *seal(const uint8_t *data, size_t size)
{
    GString *text = g_string_new(NULL);
    size_t start = 0;

    for (size_t at = 0; at < size; at++) {
        if (data[at] == (uint8_t)NPUPROF_MARKER[0])
            start = text->len;
        if (data[at] != '!') {
            g_string_append_c(text, (char)data[at]);
            continue;
        }
        append_crc(text, start);
        start = g_string_append_c(text, NPUPROF_TERMINATOR)->len;
    }
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = seal(data, size);

    fuzz_load((const uint8_t *)text->str, text->len, NULL);
    fuzz_load((const uint8_t *)text->str, text->len, fuzz_model());
    return 0;
}
