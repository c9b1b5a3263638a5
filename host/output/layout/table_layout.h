/* Tables as lines of text. prose_table calls these. */
#ifndef NPUPROF_OUTPUT_LAYOUT_TABLE_LAYOUT_H
#define NPUPROF_OUTPUT_LAYOUT_TABLE_LAYOUT_H

#include "output/layout/table.h"

void table_as_markdown(const struct table *table);
void table_on_terminal(const struct table *table);

/* What those two share. The caller frees a bar. */
const char *title_at(const struct table *table, unsigned column);
char *draw_bar(const struct extent *column, const struct cell *cell, unsigned width);

#endif
