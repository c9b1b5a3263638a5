#include "settings/budget_file.h"

#include "base/counters.h"
#include "base/csv_table.h"
#include "base/file.h"

#define MAX_MIB 4

enum column {
    COLUMN_METRIC,
    COLUMN_MAX,
    COLUMN_LAYER,
    COLUMN_RUN,
    COLUMN_COUNT,
};

static const char *const column_names[COLUMN_COUNT] = {"metric", "max", "layer", "run"};

static void budget_line_free(void *item)
{
    struct budget_line *line = item;

    g_free(line->run);
    g_free(line->layer);
    g_free(line->event);
    g_free(line);
}

/* Other columns are the user's notes, but one that is almost ours would silently change a line's
 * meaning. */
static bool check_header(const struct csv_table *table, const int *columns, GError **error)
{
    if (columns[COLUMN_MAX] < 0)
        return fail(error, "line %u: the header needs a column named 'max'", table->header.line);
    for (int i = 0; i < (int)table->header.count; i++) {
        const char *name = csv_cell(table, &table->header, i);

        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            const char *ours = column_names[column];

            if (i != columns[column] && csv_same_name(name, ours))
                return fail(error, "line %u: two columns are named '%s'", table->header.line, ours);
            if (columns[column] < 0 && g_ascii_strncasecmp(name, ours, strlen(ours)) == 0)
                return fail(error, "line %u: the column '%.60s' should be named '%s'",
                            table->header.line, name, ours);
        }
    }
    return true;
}

static char *pattern_in(const struct csv_table *table, const struct csv_row *row, int column)
{
    const char *cell = csv_cell(table, row, column);

    return *cell ? g_strdup(cell) : NULL;
}

const char *const statistic_suffixes[] = {"_p50", "_p95", "_p99", "_worst", ""};

static bool name_statistic(struct budget_line *line, const char *name)
{
    for (line->statistic = 0; line->statistic < STATISTIC_MEAN; line->statistic++) {
        for (line->metric = 0; line->metric <= METRIC_CPU_MS; line->metric++) {
            g_autofree char *key = g_strconcat(metric_names[line->metric].key,
                                               statistic_suffixes[line->statistic], NULL);

            if (csv_same_name(name, key))
                return true;
        }
    }
    return false;
}

static void name_figure(struct budget_line *line, const char *name)
{
    if (name_statistic(line, name))
        return;
    for (line->metric = 0; line->metric < METRIC_COUNT; line->metric++)
        if (csv_same_name(name, metric_names[line->metric].key))
            return;
    if (g_ascii_strncasecmp(name, EVENT_PREFIX, strlen(EVENT_PREFIX)) == 0)
        name += strlen(EVENT_PREFIX);
    line->event = g_strdup(name);
}

static bool read_max(const struct csv_table *table, const struct csv_row *row, int column,
                     struct budget_line *line, GError **error)
{
    bool has_decimals = !line->event && metric_names[line->metric].decimals;

    if (!(has_decimals ? csv_number : csv_exact_number)(table, row, column, &line->max, error))
        return false;
    return line->max >= 0 || fail(error, "line %u: 'max' is below 0", row->line);
}

static bool read_line(const struct csv_table *table, const struct csv_row *row, const int *columns,
                      GPtrArray *lines, GError **error)
{
    const char *metric = csv_cell(table, row, columns[COLUMN_METRIC]);

    /* An unquoted 1,200,000 would otherwise be a limit of 1. */
    if (row->count > table->header.count)
        return fail(error,
                    "line %u has more cells than the header; put quotes around a name or number "
                    "that holds '%c'",
                    row->line, table->separator);
    if (!*metric)
        return fail(error, "line %u has nothing under 'metric'; start a comment with #", row->line);
    struct budget_line *line = g_new0(struct budget_line, 1);

    g_ptr_array_add(lines, line);
    line->line = row->line;
    line->run = pattern_in(table, row, columns[COLUMN_RUN]);
    line->layer = pattern_in(table, row, columns[COLUMN_LAYER]);
    name_figure(line, metric);
    return read_max(table, row, columns[COLUMN_MAX], line, error);
}

static bool repeats_header(const struct csv_table *table, const struct csv_row *row,
                           const int *columns)
{
    return csv_same_name(csv_cell(table, row, columns[COLUMN_METRIC]), "metric") &&
           csv_same_name(csv_cell(table, row, columns[COLUMN_MAX]), "max");
}

GPtrArray *budget_parse(const char *text, size_t length, GError **error)
{
    g_autoptr(CsvTable) table = csv_table_parse(text, length, "metric", error);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(budget_line_free);
    int columns[COLUMN_COUNT];

    if (!table)
        return NULL;
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        columns[column] = csv_column(table, column_names[column]);
    if (!check_header(table, columns, error))
        return NULL;
    for (guint i = 0; i < table->rows->len && lines->len <= BUDGET_MAX_LINES; i++) {
        const struct csv_row *row = csv_row(table, i);

        if (!csv_is_comment(table, row) && !repeats_header(table, row, columns) &&
            !read_line(table, row, columns, lines, error))
            return NULL;
    }
    if (!lines->len)
        set_error(error, "sets no limits, so it would pass anything");
    else if (lines->len > BUDGET_MAX_LINES)
        set_error(error, "sets more than %d limits", BUDGET_MAX_LINES);
    else
        return g_steal_pointer(&lines);
    return NULL;
}

GPtrArray *budget_read(const char *path, GError **error)
{
    g_autoptr(GBytes) text = file_read(path, MAX_MIB, error);
    GPtrArray *lines =
        text ? budget_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error) : NULL;

    if (!lines)
        g_prefix_error(error, "%s: ", path);
    return lines;
}
