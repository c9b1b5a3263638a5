#include "output/diff.h"

#include "output/diff_fields.h"
#include "output/layout/page.h"

static void diff_html(FILE *file, const struct diff *diff)
{
    struct output page = {.format = FORMAT_HTML, .blocks = json_array()};
    g_autofree char *title =
        g_strdup_printf("npuprof: %s to %s", diff->files[BEFORE], diff->files[AFTER]);

    diff_text(&page, diff);
    page_write(file, title,
               (const char *[]){"base.css", "diff.html", "base.js", "blocks.js", "diff.js", NULL},
               page.blocks);
}

void output_diff(const struct output *output, const struct diff *diff)
{
    struct item document = item_of(diff, 0, NULL);

    if (output->format == FORMAT_JSON)
        json_write(output->file, fields_object(diff_fields, &document));
    else if (output->format == FORMAT_CSV)
        diff_csv(output->file, diff);
    else if (output->format == FORMAT_HTML)
        diff_html(output->file, diff);
    else
        diff_text(output, diff);
}
