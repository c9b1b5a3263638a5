#include "output/layout/table_layout.h"

const char *title_at(const struct table *table, unsigned column)
{
    return column_at(table->columns, column)->title;
}

char *draw_bar(const struct extent *column, const struct cell *cell, unsigned width)
{
    static const char *const partial[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    long eighths = lround(fmax(cell->value, 0) / column->longest_bar * width * 8);
    GString *bar = g_string_new(NULL);

    for (; eighths >= 8; eighths -= 8)
        g_string_append(bar, "█");
    return g_string_free(g_string_append(bar, partial[eighths]), FALSE);
}
