#include "base/text.h"

#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define REPLACEMENT 0xfffd

bool text_is_utf16(const char *bytes, size_t length)
{
    return length >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
}

static GBytes *from_utf16(char *bytes, gsize length)
{
    GIConv converter = g_iconv_open("UTF-8", "UTF-16");
    gsize room = length / 2 * 3 + 3; /* at most three bytes for two */
    char *text = g_malloc(room), *end = text;

    while (g_iconv(converter, &bytes, &length, &end, &room) == (gsize)-1 && length) {
        gsize skipped = MIN(length, 2), written = (gsize)g_unichar_to_utf8(REPLACEMENT, end);

        bytes += skipped;
        length -= skipped;
        end += written;
        room -= written;
    }
    g_iconv_close(converter);
    return g_bytes_new_take(text, (gsize)(end - text));
}

GBytes *text_decode(const char *bytes, size_t length)
{
    if (text_is_utf16(bytes, length))
        return from_utf16((char *)bytes, length);
    size_t mark = length >= 3 && !memcmp(bytes, UTF8_MARK, 3) ? 3 : 0;

    return g_bytes_new_static(length ? bytes + mark : "", length - mark);
}

char *text_decode_valid(const char *bytes, size_t length)
{
    g_autoptr(GBytes) decoded = text_decode(bytes, length);
    const char *text = g_bytes_get_data(decoded, &length);

    return g_utf8_make_valid(length ? text : "", (gssize)length);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);

        if (type == G_UNICODE_CONTROL)
            g_string_append_printf(out, "\\x%02x", character);
        else if (type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
                 type == G_UNICODE_PARAGRAPH_SEPARATOR)
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
    }
    return g_string_free(out, FALSE);
}
