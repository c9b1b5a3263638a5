#include "output/layout/sheet.h"

#include <csv.h>
#include <string.h>

#include "base/text.h"

#define FORMULA_STARTS "=+-@"

static void put_text(FILE *file, const char *text)
{
    g_autofree char *printable = text_printable(text);
    char first = printable[strspn(printable, " ")];
    g_autofree char *inert =
        g_strconcat(first && strchr(FORMULA_STARTS, first) ? "'" : "", printable, NULL);

    if (strpbrk(inert, ",;\" "))
        csv_fwrite(file, inert, strlen(inert));
    else
        fputs(inert, file);
}

static void put_value(FILE *file, json_t *value, enum look look)
{
    g_autofree char *text = json_is_null(value) ? NULL : value_text(value, look);

    if (json_is_number(value))
        fputs(text, file);
    else if (text)
        put_text(file, text);
}

void sheet_headings(FILE *file, const struct columns *columns)
{
    for (guint i = 0; i < columns->list->len; i++) {
        put_text(file, column_at(columns, i)->key);
        fputc(i + 1 < columns->list->len ? ',' : '\n', file);
    }
}

void sheet_line(FILE *file, const struct columns *columns, const struct item *item, json_t *given)
{
    for (guint i = 0; i < columns->list->len; i++) {
        const struct column *column = column_at(columns, i);
        g_autoptr(json_t) value = json_incref(json_object_get(given, column->key));

        if (!value)
            value = item ? column_value(column, item) : json_null();
        put_value(file, value, column->field ? column->field->look : LOOK_PLAIN);
        fputc(i + 1 < columns->list->len ? ',' : '\n', file);
    }
}
