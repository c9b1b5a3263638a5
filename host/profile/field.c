#include "profile/field.h"

bool field_enter(const struct field *field, struct item *item)
{
    item->at = (const char *)item->at + field->offset;
    if (field->is_pointer)
        item->at = *(const void *const *)item->at;
    return item->at && (!field->present || field->present(item->at));
}

void visit(struct visitor *visitor, const void *element)
{
    struct item item = item_of(element, visitor->visited++, visitor->holder);

    visitor->take(&item, visitor->context);
}

void field_each(const struct field *field, const struct item *item,
                void (*take)(const struct item *element, void *context), void *context)
{
    struct visitor visitor = {take, context, item, 0};
    const void *at = (const char *)item->at + field->offset;

    if (field->each) {
        field->each(item, &visitor);
    } else if (field->type == FIELD_ARRAY) {
        GArray *array = *(GArray *const *)at;

        for (guint i = 0; array && i < array->len; i++)
            visit(&visitor, array->data + (size_t)i * g_array_get_element_size(array));
    } else {
        for (guint i = 0; i < length_of(*(GPtrArray *const *)at); i++)
            visit(&visitor, (*(GPtrArray *const *)at)->pdata[i]);
    }
}

struct list {
    const struct field *members;
    json_t *array;
};

static void append_element(const struct item *element, void *context)
{
    const struct list *list = context;

    json_array_append_new(list->array, fields_object(list->members, element));
}

static json_t *list_value(const struct field *field, const struct item *item)
{
    struct list list = {field->members, json_array()};

    field_each(field, item, append_element, &list);
    return list.array;
}

static json_t *counter_runs(const struct counters *counters)
{
    struct counters runs = {0};

    FOR_EACH_COUNTER (counter, counters)
        if (known(counter->runs))
            counters_set(&runs, counter->name, counter->runs);
    json_t *object = json_counters(&runs);
    counters_clear(&runs);
    return object;
}

static json_t *choice(const char *key)
{
    return json_text(*key ? key : NULL);
}

json_t *get_schema_version(G_GNUC_UNUSED const struct item *item)
{
    return json_integer(JSON_SCHEMA_VERSION);
}

json_t *origin_json(enum origin origin)
{
    return origin == ORIGIN_UNKNOWN ? json_null() : json_boolean(origin == ORIGIN_SIMULATOR);
}

json_t *field_value(const struct field *field, const struct item *item)
{
    const void *at = (const char *)item->at + field->offset;
    const struct run_stream *stream = at;
    struct item inner = *item;

    if (field->get)
        return field->get(item);
    switch (field->type) {
    case FIELD_FIGURE:
        return json_figure(*(const double *)at);
    case FIELD_WHOLE:
        return json_integer(*(const unsigned *)at);
    case FIELD_INDEX:
        return json_index(*(const int *)at);
    case FIELD_SIZE:
        return *(const unsigned *)at ? json_integer(*(const unsigned *)at) : json_null();
    case FIELD_TEXT:
    case FIELD_NAME:
        return json_text(*(const char *const *)at);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)at);
    case FIELD_CHOICE:
        return choice(field->choices[*(const unsigned *)at]);
    case FIELD_ORIGIN:
        return origin_json(*(const enum origin *)at);
    case FIELD_CLOCK:
        return choice(field->choices[((const struct profile *)item->holder->whole)->clock]);
    case FIELD_STREAM_HASH:
        return stream->identified ? json_sprintf("%08x", stream->hash) : json_null();
    case FIELD_COUNTERS:
        return json_counters(at);
    case FIELD_COUNTER_RUNS:
        return counter_runs(at);
    case FIELD_TEXTS:
        return json_texts(*(GPtrArray *const *)at);
    case FIELD_NUMBERS:
        return json_numbers(*(GArray *const *)at);
    case FIELD_OBJECT:
    case FIELD_INLINE:
        return field_enter(field, &inner) ? fields_object(field->members, &inner) : json_null();
    case FIELD_ARRAY:
    case FIELD_LIST:
        return list_value(field, item);
    case FIELD_BLANK:
    case FIELD_END:
        break;
    }
    return json_null();
}

static json_t *add_members(json_t *object, const struct field *fields, const struct item *item)
{
    for (const struct field *field = fields; field->type; field++) {
        struct item inner = *item;

        if (field->places & NOT_IN_JSON)
            continue;
        if (field->type != FIELD_INLINE)
            json_object_set_new_nocheck(object, field->key, field_value(field, item));
        else if (field_enter(field, &inner))
            add_members(object, field->members, &inner);
    }
    return object;
}

json_t *fields_object(const struct field *fields, const struct item *item)
{
    return add_members(json_object(), fields, item);
}
