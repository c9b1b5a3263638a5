/* Tables as lines of text. prose_table calls these. */
#ifndef NPUPROF_OUTPUT_LAYOUT_TABLE_LAYOUT_H
#define NPUPROF_OUTPUT_LAYOUT_TABLE_LAYOUT_H

#include "output/layout/table.h"

void table_as_markdown(const struct table *table);
void table_on_terminal(const struct table *table);

#endif
