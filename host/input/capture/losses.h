/* What a log lacks of one firmware run, and how a report says so. */
#ifndef NPUPROF_INPUT_CAPTURE_LOSSES_H
#define NPUPROF_INPUT_CAPTURE_LOSSES_H

#include <glib.h>

struct losses {
    double flushes_before; /* printed before the log starts */
    double lost_lines, lost_flushes, cut_flushes, unusable_flushes, tangled_flushes;
};

/* NULL if nothing was lost after the log's start. */
char *losses_describe(const struct losses *losses);

void losses_report(const struct losses *losses, GPtrArray *findings);

#endif
