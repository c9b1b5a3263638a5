#include "input/log/wrapped_capture.h"

#include <string.h>

#include "format/capture.h"

static const char *end_of_text(const struct line *line)
{
    const char *end = line->text + line->length;

    while (end > line->text && g_ascii_isspace(end[-1]))
        end--;
    return end;
}

static const char *start_of_digits(const struct line *line, const char *end)
{
    while (end > line->text && strchr(NPUPROF_DIGITS, end[-1]))
        end--;
    return end;
}

/* A logger may have put a timestamp before the piece, and a spelt line ending behind the last. */
static void add_piece(struct capture_reader *reader, GString *unfinished, const struct line *line)
{
    const char *terminator = strrchr(line->text, NPUPROF_TERMINATOR);
    bool is_last = terminator && !g_ascii_isdigit(terminator[1]);
    const char *end = is_last ? terminator : end_of_text(line);
    const char *start = start_of_digits(line, end);

    g_string_append_len(unfinished, start, end + is_last - start);
    if (is_last || start == end || unfinished->len > NPUPROF_LINE_MAX)
        wrapped_capture_finish(reader, unfinished);
}

bool wrapped_capture_add(struct capture_reader *reader, GString *unfinished,
                         const struct line *line)
{
    if (!memchr(line->text, NPUPROF_MARKER[0], line->length)) {
        if (unfinished->len)
            add_piece(reader, unfinished, line);
        return false;
    }
    wrapped_capture_finish(reader, unfinished);
    if (line->text[line->length - 1] == NPUPROF_TERMINATOR)
        return capture_reader_line(reader, line->text, line->length);

    /* The marker's other characters are digits too. */
    const char *end = end_of_text(line);
    const char *start = start_of_digits(line, end);
    if (start == line->text || start[-1] != NPUPROF_MARKER[0])
        return capture_reader_line(reader, line->text, line->length);
    start--;
    g_string_append_len(unfinished, start, end - start);
    return capture_reader_line(reader, line->text, (size_t)(start - line->text)) ||
           g_str_has_prefix(start, NPUPROF_MARKER);
}

void wrapped_capture_finish(struct capture_reader *reader, GString *unfinished)
{
    if (!unfinished->len)
        return;
    capture_reader_line(reader, unfinished->str, unfinished->len);
    g_string_truncate(unfinished, 0);
}
