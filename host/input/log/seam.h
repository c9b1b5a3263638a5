/* Judges whether a line that reaches the terminal's edge goes on in the next, by how the two meet.
 */
#ifndef NPUPROF_INPUT_LOG_SEAM_H
#define NPUPROF_INPUT_LOG_SEAM_H

#include <stdbool.h>
#include <stddef.h>

struct seam {
    const char *front, *end; /* the line so far */
    const char *back;        /* the next one */
    bool lost_blank;         /* the front stops one column short of the edge */
    bool is_usual_start;     /* lines that are surely not pieces start as the next one does */
    bool log_is_wrapped;     /* other lines show that */
    bool could_be_terminal;  /* the width and the layout are a terminal's */
};

enum seam_kind {
    SEAM_LINE_END,
    SEAM_WRAP,
    SEAM_UNCERTAIN, /* so the figure before it cannot be trusted */
};

enum seam_kind seam_judge(const struct seam *seam);

/* The length of a timestamp that starts both lines. A logger may have added it after the wrap. */
size_t seam_shared_stamp(const char *front, const char *back);

#endif
