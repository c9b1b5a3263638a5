#include "output/diff.h"
#include "profile/schema.h"

typedef json_t *(*item_writer)(const void *item);

static json_t *list(const GPtrArray *items, item_writer write)
{
    json_t *array = json_array();

    for (guint i = 0; i < items->len; i++)
        json_array_append_new(array, write(items->pdata[i]));
    return array;
}

static json_t *setup_difference(const void *item)
{
    const struct setup_difference *difference = item;

    return json_pack("{so so so}", "name", json_text(difference->name), "before",
                     json_text(difference->values[BEFORE]), "after",
                     json_text(difference->values[AFTER]));
}

static json_t *finding(const void *item)
{
    return json_finding(item);
}

static json_t *change(const void *item)
{
    const struct change *figure = item;
    json_t *object = json_object();

    json_object_set_new(object, "name", json_text(figure->name));
    json_object_set_new(object, "title", json_text(figure->title));
    json_object_set_new(object, "before", json_figure(figure->sides[BEFORE].value));
    json_object_set_new(object, "after", json_figure(figure->sides[AFTER].value));
    json_object_set_new(object, "delta", json_figure(figure->delta));
    json_object_set_new(object, "percent", json_figure(figure->percent));
    json_object_set_new(object, "noise", json_figure(figure->noise));
    json_object_set_new(object, "outcome", json_text(outcome_key(figure->outcome)));
    return object;
}

static json_t *part(const void *item)
{
    json_t *object = change(item);

    json_object_set_new(object, "type", json_text(((const struct change *)item)->type));
    return object;
}

static json_t *layer(const void *item)
{
    const struct change *figure = item;
    json_t *object = part(item);

    json_object_set_new(object, "before_name", json_text(figure->before_name));
    json_object_set_new(object, "matched_by", json_text(matched_by_key(figure->matched_by)));
    return object;
}

static json_t *side(const struct workload *workload)
{
    const struct run *run = workload->first->run;

    return json_pack("{so si so so}", "title", json_text(run->title), "runs",
                     (int)workload->profiles->len, "inferences", json_figure(workload->inferences),
                     "simulated", json_simulated(run->origin));
}

static json_t *comparison(const void *item)
{
    const struct comparison *pair = item;
    json_t *object = json_object();

    json_object_set_new(object, "before", side(pair->sides[BEFORE]));
    json_object_set_new(object, "after", side(pair->sides[AFTER]));
    json_object_set_new(object, "setup", list(pair->setup, setup_difference));
    json_object_set_new(object, "findings", list(pair->findings, finding));
    json_object_set_new(object, "totals", list(pair->totals, change));
    json_object_set_new(object, "counters", list(pair->counters, change));
    json_object_set_new(object, "parts", list(pair->parts, part));
    json_object_set_new(object, "layer_basis", json_text(layer_basis_key(pair->layer_basis)));
    json_object_set_new(object, "layers", list(pair->layers, layer));
    return object;
}

static json_t *check(const void *item)
{
    const struct check *held = item;

    return json_pack("{ss so so so}", "result", check_result_key(held->result), "value",
                     json_figure(held->value), "limit", json_figure(held->limit), "message",
                     json_text(held->message));
}

static json_t *gate(const GPtrArray *checks)
{
    if (!checks->len)
        return json_null();
    return json_pack("{sb so}", "passed", checks_passed(checks), "checks", list(checks, check));
}

json_t *diff_json(const struct diff *diff)
{
    return json_pack("{si so so so so so}", "schema", JSON_SCHEMA_VERSION, "before",
                     json_text(diff->files[BEFORE]), "after", json_text(diff->files[AFTER]), "gate",
                     gate(diff->checks), "findings", list(diff->unpaired, finding), "comparisons",
                     list(diff->comparisons, comparison));
}
