/* Cuts console bytes into lines, however they arrive: LF, CRLF or a bare CR ends a line, and a
 * terminal's escape sequences are dropped. Memory stays bounded. */
#ifndef NPUPROF_INPUT_LOG_LINES_H
#define NPUPROF_INPUT_LOG_LINES_H

#include <glib.h>
#include <stdbool.h>

/* Of a longer line, only the last LINE_TAIL_BYTES or more come as an ordinary line. */
#define LINE_MAX_BYTES ((size_t)4 << 20)
#define LINE_TAIL_BYTES ((size_t)64 << 10)

/* Stands where a byte cannot be trusted, so that a figure beside it is damaged. */
#define LINE_GARBLED_BYTE '\x1a'

enum line_end {
    LINE_WHOLE,
    LINE_UNENDED,  /* the input stopped before its line ending */
    LINE_OVERLONG, /* the front of a line past the limit; more of it follows */
};

struct line {
    const char *text; /* NUL-terminated, with no NUL inside */
    size_t length;
    double number, last_number;      /* from 1; they differ for a line that was rejoined */
    size_t shown_width, saved_width; /* terminals wrap by the one, and programs by the other */
    enum line_end end;
    bool has_key; /* a dialect's pattern may start in it */
};

/* Starts zeroed but for `take` and `context`. */
typedef struct lines {
    void (*take)(const struct line *line, void *context); /* never given an empty line */
    void *context;

    GString *pending;
    bool pending_is_raw; /* may hold something that is cleaned */
    bool after_return;
    double ended;
    double unreadable; /* lines */
} Lines;

void lines_feed(struct lines *lines, const char *bytes, size_t length);

/* Hands over a last line that has no ending. */
void lines_finish(struct lines *lines);

void lines_clear(struct lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

#endif
