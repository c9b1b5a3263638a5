/* Judges whether a line goes on in the next, by how the two meet. */
#ifndef NPUPROF_INPUT_LOG_SEAM_H
#define NPUPROF_INPUT_LOG_SEAM_H

#include <stdbool.h>
#include <stddef.h>

/* Where the line stops. */
enum seam_place {
    SEAM_AT_EDGE,
    SEAM_AT_LAST_BLANK,    /* one column short of it */
    SEAM_BEFORE_LONG_WORD, /* the next line's first word would not have fitted */
    SEAM_INSIDE,
};

struct seam {
    const char *front, *end; /* the line so far */
    const char *back;        /* the next one */
    enum seam_place place;
    bool others_are_wider;
    bool has_stamp;         /* both had one, before `front` and `back` */
    bool is_usual_start;    /* lines that are surely not pieces start as the next one does */
    bool log_is_wrapped;    /* other lines show that */
    bool could_be_terminal; /* the line is wide enough to have filled one */
};

enum seam_kind {
    SEAM_LINE_END,
    SEAM_WRAP,
    SEAM_UNCERTAIN, /* so the figure before it cannot be trusted */
};

enum seam_kind seam_judge(const struct seam *seam);

/* Whether a blank stood where the line was wrapped, and was dropped. */
bool seam_lost_blank(const struct seam *seam);

/* The length of a timestamp that starts both lines. A logger may have added it after the wrap. */
size_t seam_shared_stamp(const char *front, const char *back);

#endif
