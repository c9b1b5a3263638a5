/* The number cells of csv_table.h. */
#include <string.h>

#include "base/csv_table.h"
#include "base/figure.h"

/* Groups have three digits, or two as in India, and the same mark between them all. */
#define NUMBER(decimal_mark, other_mark)                                                           \
    "^[-+]?(?=[.,]?[0-9])(?:[0-9]*|[1-9][0-9]{0,2}([" other_mark                                   \
    "'\\x{2019}_\\h])(?:[0-9]{2,3}\\1)*[0-9]{3})"                                                  \
    "(?:[" decimal_mark "][0-9]*)?(?:[eE][-+]?[0-9]{1,3})?$"

/* A copy as strtod reads it, or NULL if it is no number with that decimal mark. */
static char *plain_number(const char *cell, char decimal_mark)
{
    static GRegex *with_point, *with_comma;

    if (!with_point) {
        with_point = g_regex_new(NUMBER(".", ","), G_REGEX_OPTIMIZE, 0, NULL);
        with_comma = g_regex_new(NUMBER(",", "."), G_REGEX_OPTIMIZE, 0, NULL);
    }
    if (!g_regex_match(decimal_mark == ',' ? with_comma : with_point, cell, 0, NULL))
        return NULL;
    char *plain = g_malloc0(strlen(cell) + 1), *end = plain;

    for (; *cell; cell++)
        if (*cell == decimal_mark || strchr(G_CSET_DIGITS "+-eE", *cell))
            *end++ = *cell == decimal_mark ? '.' : g_ascii_tolower(*cell);
    return plain;
}

/* Whether its exponent stands for digits that are not written. */
static bool lacks_digits(const char *plain)
{
    const char *point = strchr(plain, '.'), *exponent = strchr(plain, 'e');

    return exponent && g_ascii_strtoll(exponent + 1, NULL, 10) > (point ? exponent - point - 1 : 0);
}

static bool is_whole(double value)
{
    return known(value) && value == floor(value);
}

/* Without the marks by which a spreadsheet keeps a number as text: '12 and ="12". */
static char *bare_cell(const char *cell)
{
    if (g_str_has_prefix(cell, "=\"") && strlen(cell) > 2 && g_str_has_suffix(cell, "\""))
        return g_strndup(cell + 2, strlen(cell) - 3);
    return g_strdup(cell + (*cell == '\''));
}

static bool reads_with(const char *cell, char decimal_mark, bool is_count)
{
    g_autofree char *plain = plain_number(cell, decimal_mark);

    return plain && (!is_count || is_whole(g_ascii_strtod(plain, NULL)));
}

/* The decimal mark that the cell shows, by having no reading with the other. */
static enum csv_decimal_mark mark_shown_by(const char *text, bool is_count)
{
    if (!strpbrk(text, ".,"))
        return CSV_MARK_OPEN;
    g_autofree char *cell = bare_cell(text);
    bool by_point = reads_with(cell, '.', is_count), by_comma = reads_with(cell, ',', is_count);

    return by_point == by_comma ? CSV_MARK_OPEN : by_point ? CSV_MARK_POINT : CSV_MARK_COMMA;
}

void csv_settle_decimal_mark(struct csv_table *table)
{
    for (guint i = 0; i < table->rows->len; i++) {
        const struct csv_row *row = csv_row(table, i);

        for (guint column = 0; column < row->count && !csv_is_comment(table, row); column++)
            table->decimal_mark |= mark_shown_by(csv_cell(table, row, (int)column), false);
    }
    if (table->decimal_mark == CSV_MARK_OPEN && table->separator == ',')
        table->decimal_mark = CSV_MARK_POINT;
}

void csv_settle_by_counts(struct csv_table *table, int column)
{
    for (guint i = 0; i < table->rows->len && table->decimal_mark == CSV_MARK_OPEN; i++)
        table->decimal_mark = mark_shown_by(csv_cell(table, csv_row(table, i), column), true);
}

static bool refuse(const struct csv_table *table, const struct csv_row *row, int column,
                   const char *reason, GError **error)
{
    const char *name = csv_cell(table, &table->header, column);
    const char *cell = csv_cell(table, row, column);

    if (!*cell)
        return fail(error, "line %u has nothing under '%.60s'", row->line, name);
    return fail(error, "line %u, under '%.60s': '%.60s' %s", row->line, name, cell, reason);
}

static bool read_cell(const struct csv_table *table, const struct csv_row *row, int column,
                      double *value, bool *may_be_rounded, GError **error)
{
    g_autofree char *cell = bare_cell(csv_cell(table, row, column));
    bool is_hex = g_ascii_strncasecmp(cell, "0x", 2) == 0;
    bool has_mark = strpbrk(cell, ".,") != NULL;
    guint64 whole;

    *may_be_rounded = false;
    if (g_ascii_string_to_unsigned(cell + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64,
                                   &whole, NULL)) {
        *value = (double)whole;
        return true;
    }
    if (has_mark && table->decimal_mark == CSV_MARK_BOTH)
        return refuse(table, row, column,
                      "cannot be read, because the file uses both a point and a comma as its "
                      "decimal mark; use one of them throughout",
                      error);
    g_autofree char *plain = plain_number(cell, table->decimal_mark == CSV_MARK_COMMA ? ',' : '.');
    if (!plain)
        return refuse(table, row, column, "is not a number", error);
    if (has_mark && table->decimal_mark == CSV_MARK_OPEN)
        return refuse(table, row, column,
                      "could be thousands or a fraction; write it without the mark, or with "
                      "another number of decimals",
                      error);
    *value = g_ascii_strtod(plain, NULL);
    *may_be_rounded = lacks_digits(plain);
    return known(*value) || refuse(table, row, column, "is too large", error);
}

bool csv_number(const struct csv_table *table, const struct csv_row *row, int column, double *value,
                GError **error)
{
    return read_cell(table, row, column, value, &(bool){false}, error);
}

bool csv_exact_number(const struct csv_table *table, const struct csv_row *row, int column,
                      double *value, GError **error)
{
    bool may_be_rounded;

    return read_cell(table, row, column, value, &may_be_rounded, error) &&
           (!may_be_rounded ||
            refuse(table, row, column,
                   "may have been rounded by a spreadsheet; save it with all its digits", error));
}

bool csv_count(const struct csv_table *table, const struct csv_row *row, int column, double *value,
               GError **error)
{
    return csv_exact_number(table, row, column, value, error) &&
           ((*value >= 0 && is_whole(*value)) ||
            refuse(table, row, column, "is not a whole number of 0 or more", error));
}
