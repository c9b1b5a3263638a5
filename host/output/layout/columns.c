#include "output/layout/columns.h"

#include "base/text.h"

/* People are shown this many of a list. */
#define MAX_LISTED 12

static const char *with_object(const char *pattern, const char *object)
{
    g_autoptr(GString) text = g_string_new(pattern);

    if (object)
        g_string_replace(text, "*", object, 1);
    return g_intern_string(text->str);
}

static void gather(struct columns *columns, const struct field *fields, unsigned places,
                   struct column around)
{
    for (const struct field *field = fields; field->type; field++) {
        struct column column = around;

        if (field->type == FIELD_OBJECT || field->type == FIELD_INLINE) {
            g_assert(column.depth < MAX_FIELD_DEPTH);
            column.objects[column.depth++] = field;
            column.key = field->key;
            column.title = field->title;
            column.group = around.group ? around.group : field->title;
            gather(columns, field->members, places, column);
        } else if (field->places & places || (places & IN_PAGE && field->title)) {
            column.field = field;
            column.key = with_object(field->heading ? field->heading : field->key, around.key);
            column.title = with_object(field->title, around.title);
            g_array_append_val(field->type == FIELD_COUNTERS ? columns->counters : columns->list,
                               column);
        }
    }
}

static int folded_last(const void *a, const void *b)
{
    return (int)(((const struct column *)a)->field->places & IN_FOLD) -
           (int)(((const struct column *)b)->field->places & IN_FOLD);
}

struct columns *columns_new(const struct field *fields, unsigned places)
{
    struct columns *columns = g_new(struct columns, 1);

    columns->list = g_array_new(FALSE, FALSE, sizeof(struct column));
    columns->counters = g_array_new(FALSE, FALSE, sizeof(struct column));
    columns->events = g_hash_table_new(NULL, NULL);
    gather(columns, fields, places, (struct column){0});
    if (places & IN_FOLD)
        g_array_sort(columns->list, folded_last);
    return columns;
}

void columns_free(struct columns *columns)
{
    g_array_unref(columns->list);
    g_array_unref(columns->counters);
    g_hash_table_unref(columns->events);
    g_free(columns);
}

/* Moves the item to the struct that holds the column's field. False if it lacks that. */
static bool enter(const struct column *column, struct item *item)
{
    for (unsigned i = 0; i < column->depth; i++)
        if (!field_enter(column->objects[i], item))
            return false;
    return column->field != NULL;
}

static const char *joined(const char *start, const char *end)
{
    g_autofree char *text = g_strconcat(start, end, NULL);

    return g_intern_string(text);
}

void columns_add_events(struct columns *columns, const struct item *item)
{
    FOR_EACH_ELEMENT (const struct column, pattern, columns->counters) {
        struct item inner = *item;

        if (!enter(pattern, &inner) || !field_enter(pattern->field, &inner))
            continue;
        const struct counters *counters = inner.at;
        FOR_EACH_COUNTER (counter, counters) {
            struct column column = *pattern;

            column.event = counter->name;
            column.key = joined(pattern->key, column.event);
            if (known(counter->value) && g_hash_table_add(columns->events, (void *)column.key)) {
                g_autofree char *event = text_printable(column.event);

                column.title = joined(pattern->title, event);
                g_array_append_val(columns->list, column);
            }
        }
    }
}

void columns_insert(struct columns *columns, const char *key, const char *next)
{
    struct column column = {.key = g_intern_string(key)};
    guint at = 0;

    while (at < columns->list->len && g_strcmp0(column_at(columns, at)->key, next) != 0)
        at++;
    g_array_insert_val(columns->list, at, column);
}

json_t *column_value(const struct column *column, const struct item *item)
{
    struct item inner = *item;

    if (!enter(column, &inner))
        return json_null();
    if (column->event && field_enter(column->field, &inner))
        return json_figure(counters_get(inner.at, column->event));
    return field_value(column->field, &inner);
}

static char *list_text(json_t *list, enum look look, size_t limit)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < MIN(json_array_size(list), limit); i++) {
        g_autofree char *element = value_text(json_array_get(list, i), look);

        g_string_append(text, !i ? "" : look == LOOK_SHAPE ? "x" : " ");
        g_string_append(text, element);
    }
    if (json_array_size(list) > limit)
        g_string_append_printf(text, " and %zu more", json_array_size(list) - limit);
    return g_string_free(text, FALSE);
}

char *value_text(json_t *value, enum look look)
{
    if (json_is_array(value))
        return list_text(value, look, SIZE_MAX);
    if (json_is_integer(value))
        return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)json_integer_value(value));
    if (json_is_real(value))
        return g_strdup_printf("%.12g", json_real_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "true" : "false");
    return g_strdup(json_is_string(value) ? json_string_value(value) : "");
}

static char *figure_as(double figure, enum look look)
{
    if (look == LOOK_BAR || (look == LOOK_AMOUNT && figure == 0))
        return g_strdup("");
    if (look == LOOK_PERCENT && figure > 0 && figure < 0.0005)
        return g_strdup("<0.1%");
    if (look == LOOK_PERCENT)
        return g_strdup_printf("%.*f%%", fabs(figure) < 0.9995, 100 * figure);
    if (look == LOOK_ROUNDED && figure > 0 && figure < 100)
        return g_strdup_printf("%.*f", (int)fmin(2 - floor(log10(figure)), 6), figure);
    return look == LOOK_UNGROUPED ? g_strdup_printf("%.0f", figure)
                                  : g_strdup(grouped(figure).text);
}

char *column_text(const struct column *column, const struct item *item)
{
    const struct field *field = column->field;
    g_autoptr(json_t) value = column_value(column, item);
    struct item inner = *item;

    if (field->show && !json_is_null(value) && enter(column, &inner)) {
        json_decref(value);
        value = field->show(&inner);
    }
    if (json_is_number(value))
        return figure_as(json_number_value(value), field->look);
    return json_is_array(value) ? list_text(value, field->look, MAX_LISTED)
                                : value_text(value, field->look);
}
