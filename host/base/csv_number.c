/* The number cells of csv_table.h. */
#include <string.h>

#include "base/csv_table.h"
#include "base/figure.h"

/* A number taken apart. A mark is whatever stands between two runs of digits. */
struct spelling {
    bool negative;
    char digits[64];
    int digit_count;
    int fraction_digits;
    int exponent;
};

static bool is_group_mark(gunichar mark)
{
    return mark == ',' || mark == '.' || mark == '\'' || mark == '_' || mark == 0x2019 ||
           g_unichar_isspace(mark);
}

/* Reads `text` with `decimal_mark` as the only decimal mark, and any one other mark for groups. */
static bool spell(const char *text, gunichar decimal_mark, struct spelling *spelling)
{
    gunichar group_mark = 0;
    int run = 0;
    bool in_fraction = false;

    *spelling = (struct spelling){.negative = *text == '-'};
    text += *text == '-' || *text == '+';
    for (; *text && g_ascii_tolower(*text) != 'e'; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);

        if (g_ascii_isdigit(*text) && spelling->digit_count + 1 < (int)sizeof spelling->digits) {
            spelling->digits[spelling->digit_count++] = *text;
            spelling->fraction_digits += in_fraction;
            run++;
        } else if (character == decimal_mark && !in_fraction && (!group_mark || run == 3)) {
            in_fraction = true;
        } else if (is_group_mark(character) && character != decimal_mark && !in_fraction &&
                   (group_mark ? character == group_mark && (run == 2 || run == 3)
                               : run >= 1 && run <= 3 && spelling->digits[0] != '0')) {
            group_mark = character;
            run = 0;
        } else {
            return false;
        }
    }
    if (*text) {
        gint64 exponent;

        if (!g_ascii_string_to_signed(text + 1, 10, -300, 300, &exponent, NULL))
            return false;
        spelling->exponent = (int)exponent;
    }
    return spelling->digit_count > 0 && (in_fraction || !group_mark || run == 3);
}

static double value_of(const struct spelling *spelling)
{
    char plain[sizeof spelling->digits + 16];

    g_snprintf(plain, sizeof plain, "%s%se%d", spelling->negative ? "-" : "", spelling->digits,
               spelling->exponent - spelling->fraction_digits);
    return g_ascii_strtod(plain, NULL);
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

/* The decimal mark that the cell shows, by having no reading with the other. */
static enum csv_decimal_mark mark_shown_by(const char *text, bool is_count)
{
    if (!strpbrk(text, ".,"))
        return CSV_MARK_OPEN;
    g_autofree char *cell = bare_cell(text);
    struct spelling point, comma;
    bool by_point = spell(cell, '.', &point) && (!is_count || is_whole(value_of(&point)));
    bool by_comma = spell(cell, ',', &comma) && (!is_count || is_whole(value_of(&comma)));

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
    guint64 plain;
    struct spelling spelling;

    *may_be_rounded = false;
    if (g_ascii_string_to_unsigned(cell + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64,
                                   &plain, NULL)) {
        *value = (double)plain;
        return true;
    }
    if (has_mark && table->decimal_mark == CSV_MARK_BOTH)
        return refuse(table, row, column,
                      "cannot be read, because the file uses both a point and a comma as its "
                      "decimal mark; use one of them throughout",
                      error);
    if (!spell(cell, table->decimal_mark == CSV_MARK_COMMA ? ',' : '.', &spelling))
        return refuse(table, row, column, "is not a number", error);
    if (has_mark && table->decimal_mark == CSV_MARK_OPEN)
        return refuse(table, row, column,
                      "could be thousands or a fraction; write it without the mark, or with "
                      "another number of decimals",
                      error);
    *value = value_of(&spelling);
    *may_be_rounded = spelling.exponent > spelling.fraction_digits;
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
