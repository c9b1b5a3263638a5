/* One self-contained HTML file, put together from the sources in output/page/. */
#ifndef NPUPROF_OUTPUT_LAYOUT_PAGE_H
#define NPUPROF_OUTPUT_LAYOUT_PAGE_H

#include "output/layout/table.h"

/* `sources` is NULL-terminated: the page's .css, .html and .js files, each kind in the order given.
 * Scripts find `data`, which this releases, in `DATA`. */
void page_write(FILE *file, const char *title, const char *const *sources, json_t *data);

/* These append to output.blocks, which page/blocks.js draws. `tag` may be NULL. */
void page_add_block(const struct output *output, const char *kind, enum style style,
                    const char *tag, const char *text);
void page_add_table(const struct table *table);

#endif
