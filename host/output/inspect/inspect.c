#include "output/inspect/inspect.h"

#include "attribute/rows.h"
#include "output/layout/json_lines.h"
#include "output/layout/sheet.h"

/* Gives `report` the model's rows, and returns struct inspection's table of them. */
static GHashTable *find_rows(struct profile *report, const struct model *model)
{
    GHashTable *rows = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < model->streams->len; i++)
        g_array_unref(rows_add_stream(report, model, i));
    /* Backwards, so that a layer whose kernels lie in several rows gets the first. */
    for (guint i = report->rows->len; i-- > 0;) {
        struct row *row = report->rows->pdata[i];
        const struct stream *stream = model->streams->pdata[row->stream];

        FOR_EACH (struct operation, operation, row->operations) {
            g_hash_table_insert(rows, operation, row);
            if (operation->kind != OPERATION_DMA && operation->layer >= 0)
                g_hash_table_insert(rows, stream->layers->pdata[operation->layer], row);
        }
    }
    return rows;
}

struct sheet {
    FILE *file;
    const struct columns *columns;
};

static void put_line(const struct item *item, void *context)
{
    const struct sheet *sheet = context;
    g_autoptr(json_t) given = json_pack("{si}", "stream", item->holder->index);

    sheet_line(sheet->file, sheet->columns, item, given);
}

static void write_csv(FILE *file, const struct item *document)
{
    const struct inspection *inspection = document->whole;
    const struct field *list = &stream_lists[inspection->depth];
    g_autoptr(Columns) columns = columns_new(list->members, IN_CSV);

    columns_insert(columns, "stream", column_at(columns, 0)->key);
    sheet_headings(file, columns);
    for (guint i = 0; i < inspection->inventory->model->streams->len; i++) {
        struct item stream = item_of(&inspection->inventory->streams[i], i, document);

        field_each(list, &stream, put_line, &(struct sheet){file, columns});
    }
}

void output_inventory(const struct output *output, const struct inventory *inventory,
                      const struct described_system *system, enum inspect_depth depth)
{
    struct profile *report = profile_new(NULL);
    g_autoptr(GHashTable) rows = find_rows(report, inventory->model);
    const struct inspection inspection = {inventory, system, depth, rows};
    struct item document = item_of(&inspection, 0, NULL);

    if (output->format == FORMAT_JSON)
        json_lines_write(output->file, inspection_fields, &document);
    else if (output->format == FORMAT_CSV)
        write_csv(output->file, &document);
    else if (depth == INSPECT_COMMANDS)
        inspect_disassembly(output, inventory);
    else
        inspect_text(output, &document);
    profile_free(report);
}
