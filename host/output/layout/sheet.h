/* CSV that a spreadsheet opens without running anything in it. */
#ifndef NPUPROF_OUTPUT_LAYOUT_SHEET_H
#define NPUPROF_OUTPUT_LAYOUT_SHEET_H

#include "output/layout/columns.h"

void sheet_headings(FILE *file, const struct columns *columns);

/* A cell is taken from the object `given` if that has the column's key, or else from `item`.
 * Either may be NULL. Control characters are spelt out, and text that would start a formula gets
 * an apostrophe in front. */
void sheet_line(FILE *file, const struct columns *columns, const struct item *item, json_t *given);

#endif
