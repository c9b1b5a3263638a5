#include "base/json.h"

#include "base/figure.h"

#define LARGEST_EXACT_INTEGER 0x1p53

json_t *json_figure(double figure)
{
    if (!known(figure))
        return json_null();
    if (figure == floor(figure) && fabs(figure) <= LARGEST_EXACT_INTEGER)
        return json_integer((json_int_t)figure);
    return json_real(figure);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_index(int index)
{
    return index < 0 ? json_null() : json_integer(index);
}

json_t *json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();

    for (guint i = 0; texts && i < texts->len; i++)
        json_array_append_new(array, json_text(texts->pdata[i]));
    return array;
}

json_t *json_numbers(const GArray *numbers)
{
    json_t *array = json_array();

    for (guint i = 0; numbers && i < numbers->len; i++)
        json_array_append_new(array, json_integer(g_array_index(numbers, int32_t, i)));
    return array;
}

json_t *json_shape(unsigned height, unsigned width, unsigned depth)
{
    return depth ? json_pack("[III]", (json_int_t)height, (json_int_t)width, (json_int_t)depth)
                 : json_null();
}

json_t *json_counters(const struct counters *counters)
{
    json_t *object = json_object();

    FOR_EACH_COUNTER (counter, counters) {
        g_autofree char *name = g_utf8_make_valid(counter->name, -1);

        json_object_set_new(object, name, json_figure(counter->value));
    }
    return object;
}

void json_write(FILE *file, json_t *document)
{
    json_dumpf(document, file, JSON_OUTPUT_FLAGS | JSON_INDENT(2));
    fputc('\n', file);
    json_decref(document);
}
