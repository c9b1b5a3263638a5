#include "output/layout/page.h"

#include <string.h>

#include "base/embedded.h"
#include "base/text.h"

static const char *source_named(const char *name)
{
    extern const struct embedded_file page_files[]; /* those of output/page/ */
    const struct embedded_file *source = page_files;

    while (source->name && !g_str_equal(source->name, name))
        source++;
    g_assert(source->name);
    return source->text;
}

static void put_sources(FILE *file, const char *const *sources, const char *ending)
{
    for (; *sources; sources++)
        if (g_str_has_suffix(*sources, ending))
            fputs(source_named(*sources), file);
}

/* Without a "<", nothing in the data can end its script element. */
static int put_data(const char *text, size_t length, void *file)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '<')
            fputs("\\u003c", file);
        else
            fputc(text[i], file);
    }
    return 0;
}

void page_write(FILE *file, const char *title, const char *const *sources, json_t *data)
{
    g_autofree char *printable = text_printable(title);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_auto(GStrv) pieces = g_regex_split_simple("{{(\\w+)}}", source_named("shell.html"), 0, 0);

    /* Literal text and the names of slots alternate. */
    for (guint i = 0; pieces[i]; i++) {
        if (i % 2 == 0)
            fputs(pieces[i], file);
        else if (g_str_equal(pieces[i], "title"))
            fputs(escaped, file);
        else if (g_str_equal(pieces[i], "data"))
            json_dump_callback(data, put_data, file, JSON_OUTPUT_FLAGS | JSON_COMPACT);
        else
            put_sources(file, sources, pieces[i]);
    }
    json_decref(data);
}

static const char *const style_classes[] = {
    [STYLE_PLAIN] = "",        [STYLE_STRONG] = "strong",   [STYLE_DIM] = "muted",
    [STYLE_BAD] = "bad",       [STYLE_WARNING] = "warning", [STYLE_GOOD] = "good",
    [STYLE_ACCENT] = "accent",
};

void page_add_block(const struct output *output, const char *kind, enum style style,
                    const char *tag, const char *text)
{
    json_array_append_new(output->blocks,
                          json_pack("{ss ss so so}", "kind", kind, "style", style_classes[style],
                                    "tag", json_text(tag), "text", json_text(text)));
}

static json_t *column_json(const struct table *table, unsigned index)
{
    static const char *const kinds[] = {"text", "name", "number", "bar"};
    const struct column *column = column_at(table->columns, index);
    const struct extent *extent = extent_at(table, index);
    json_t *cells = json_array();

    for (unsigned row = 0; row < table->rows; row++) {
        const struct cell *cell = cell_at(table, row, index);

        json_array_append_new(cells, json_pack("[sos]", cell->text, json_figure(cell->value),
                                               style_classes[cell->style]));
    }
    return json_pack("{so ss so ss sb sb sb sf so}", "key", json_text(column->key), "title",
                     column->title, "group", json_text(column->group), "kind", kinds[extent->kind],
                     "listed", column->field->places & IN_PAGE, "folded",
                     column->field->places & IN_FOLD, "event", column->event != NULL, "longest",
                     extent->longest_bar, "cells", cells);
}

void page_add_table(const struct table *table)
{
    json_t *columns = json_array();

    for (guint i = 0; i < table->extents->len; i++)
        if (extent_at(table, i)->used)
            json_array_append_new(columns, column_json(table, i));
    json_array_append_new(table->output->blocks,
                          json_pack("{ss so}", "kind", "table", "columns", columns));
}
