#include "output/report.h"
#include "profile/schema.h"

/* Indenting a soak log would double its size for no reader's benefit. */
#define MAX_INDENTED_RUNS 100

static json_t *add_members(json_t *object, const struct field *fields, const void *owner,
                           const struct profile *profile);

static json_t *counter_runs(const struct counters *counters)
{
    struct counters runs = {0};

    for (size_t i = 0; i < counters->count; i++)
        if (known(counters->items[i].runs))
            counters_set(&runs, counters->items[i].name, counters->items[i].runs);
    json_t *object = json_counters(&runs);
    counters_clear(&runs);
    return object;
}

static json_t *numbers(const GArray *items)
{
    json_t *array = json_array();

    for (guint i = 0; items && i < items->len; i++)
        json_array_append_new(array, json_integer(g_array_index(items, int32_t, i)));
    return array;
}

static json_t *spans(const GArray *items, const struct profile *profile)
{
    json_t *array = json_array();

    for (guint i = 0; i < items->len; i++)
        json_array_append_new(array, add_members(json_object(), span_fields,
                                                 &g_array_index(items, struct span, i), profile));
    return array;
}

static json_t *list(const struct field *members, const GPtrArray *items,
                    const struct profile *profile)
{
    json_t *array = json_array();

    for (guint i = 0; i < length_of(items); i++)
        json_array_append_new(array, add_members(json_object(), members, items->pdata[i], profile));
    return array;
}

static json_t *choice(const char *key)
{
    return json_text(*key ? key : NULL);
}

static json_t *stream_hash(const struct run_stream *stream)
{
    return stream->identified ? json_sprintf("%08x", stream->hash) : json_null();
}

static json_t *value_of(const struct field *field, const void *at, const struct profile *profile)
{
    switch (field->type) {
    case FIELD_FIGURE:
        return json_figure(*(const double *)at);
    case FIELD_TEXT:
    case FIELD_NAME:
        return json_text(*(const char *const *)at);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)at);
    case FIELD_INDEX:
        return json_index(*(const int *)at);
    case FIELD_SIZE:
        return *(const unsigned *)at ? json_integer(*(const unsigned *)at) : json_null();
    case FIELD_CHOICE:
        return choice(field->choices[*(const unsigned *)at]);
    case FIELD_ORIGIN:
        return json_simulated(*(const enum origin *)at);
    case FIELD_CLOCK:
        return choice(field->choices[profile->clock]);
    case FIELD_STREAM_HASH:
        return stream_hash(at);
    case FIELD_COUNTERS:
        return json_counters(at);
    case FIELD_COUNTER_RUNS:
        return counter_runs(at);
    case FIELD_TEXTS:
        return json_texts(*(GPtrArray *const *)at);
    case FIELD_NUMBERS:
        return numbers(*(GArray *const *)at);
    case FIELD_SPANS:
        return spans(*(GArray *const *)at, profile);
    case FIELD_MEASUREMENT:
        if (!known(*(const double *)((const char *)at + field->members[0].offset)))
            return json_null();
        return add_members(json_object(), field->members, at, profile);
    case FIELD_OBJECT:
        return add_members(json_object(), field->members, at, profile);
    case FIELD_LIST:
        return list(field->members, *(GPtrArray *const *)at, profile);
    }
    g_assert_not_reached();
}

static json_t *add_members(json_t *object, const struct field *fields, const void *owner,
                           const struct profile *profile)
{
    for (const struct field *field = fields; field->key; field++)
        json_object_set_new_nocheck(object, field->key,
                                    value_of(field, (const char *)owner + field->offset, profile));
    return object;
}

json_t *report_json_run(const struct profile *profile)
{
    json_t *object = add_members(json_object(), run_fields, profile->run, profile);

    return add_members(object, profile_fields, profile, profile);
}

void report_json(FILE *file, const GPtrArray *profiles)
{
    size_t layout = profiles->len <= MAX_INDENTED_RUNS ? JSON_INDENT(2) : JSON_COMPACT;

    fprintf(file, "{\"schema\": %d, \"runs\": [\n", JSON_SCHEMA_VERSION);
    for (guint i = 0; i < profiles->len; i++) {
        g_autoptr(json_t) run = report_json_run(profiles->pdata[i]);

        json_dumpf(run, file, JSON_OUTPUT_FLAGS | layout);
        fputs(i + 1 < profiles->len ? ",\n" : "\n", file);
    }
    fputs("]}\n", file);
}
