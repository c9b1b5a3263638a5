#include "output/layout/markdown.h"
#include "output/layout/table_layout.h"

#define MARKDOWN_BAR_WIDTH 10

void table_as_markdown(const struct table *table)
{
    FILE *file = table->output->file;

    for (int row = -2; row < (int)table->rows; row++) {
        fputs("\n|", file);
        for (unsigned i = 0; i < table->extents->len; i++) {
            const struct extent *column = extent_at(table, i);

            if (!column->used)
                continue;
            fputc(' ', file);
            if (row == -2) {
                markdown_put(file, STYLE_PLAIN, title_at(table, i));
            } else if (row == -1) {
                fputs(column->kind == COLUMN_NUMBER ? "--:" : ":--", file);
            } else if (column->kind == COLUMN_BAR) {
                g_autofree char *bar = draw_bar(column, cell_at(table, row, i), MARKDOWN_BAR_WIDTH);

                fputs(bar, file);
            } else {
                markdown_put(file, cell_at(table, row, i)->style, cell_at(table, row, i)->text);
            }
            fputs(" |", file);
        }
    }
    fputc('\n', file);
}
