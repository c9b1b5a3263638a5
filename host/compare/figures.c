/* Pools each side's repeats, and sets like against like: totals, counters, parts and layers. */
#include "compare/spread.h"
#include "profile/quantity.h"

static struct reading pooled(const struct comparison *comparison, enum side side,
                             const struct pool *pool)
{
    return pool_reading(pool, comparison->sides[side]->profiles->len);
}

static void compare_total(struct comparison *comparison, enum metric metric)
{
    const struct metric_names *names = &metric_names[metric];
    struct reading sides[SIDE_COUNT];

    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const GPtrArray *profiles = comparison->sides[side]->profiles;
        struct pool pool = {0};

        FOR_EACH (const struct profile, profile, profiles)
            pool_add(&pool, profile->run, reading_of_total(profile, metric));
        sides[side] = pooled(comparison, side, &pool);
    }
    if (known(sides[BEFORE].value) || known(sides[AFTER].value))
        changes_add(comparison->totals, names->key, names->title, sides)->decimals =
            names->decimals;
}

/* Counters and parts are matched by name alone. */
struct named_figure {
    char *name;
    const char *type;
    bool present[SIDE_COUNT];
    struct pool pools[SIDE_COUNT];
    double in_this_run; /* the sum of one run's parts of that name */
};

struct named_figures {
    GPtrArray *in_order;
    GHashTable *by_name;
    bool parts_renumbered;
};

static void named_figure_free(void *item)
{
    g_free(((struct named_figure *)item)->name);
    g_free(item);
}

static struct named_figure *figure_named(struct named_figures *figures, const char *name)
{
    struct named_figure *figure = g_hash_table_lookup(figures->by_name, name);

    if (!figure) {
        figure = g_new0(struct named_figure, 1);
        figure->name = g_strdup(name);
        figure->in_this_run = UNKNOWN;
        g_ptr_array_add(figures->in_order, figure);
        g_hash_table_insert(figures->by_name, figure->name, figure);
    }
    return figure;
}

static void pool_counters(struct named_figures *figures, enum side side,
                          const struct profile *profile)
{
    const struct run *run = profile->run;

    FOR_EACH_COUNTER (counter, &run->counters)
        pool_add(&figure_named(figures, counter->name)->pools[side], run,
                 reading_of(run_mean(run, counter->value)));
}

static bool have_same_parts(const struct profile *a, const struct profile *b)
{
    bool same = a->parts->len == b->parts->len;

    for (guint i = 0; same && i < a->parts->len; i++)
        same = g_str_equal(((struct part *)a->parts->pdata[i])->name,
                           ((struct part *)b->parts->pdata[i])->name);
    return same;
}

/* An edit renumbers streams and operators, as in "SOFTMAX #3", so then each type is one figure. */
static struct named_figure *figure_of_part(struct named_figures *figures, const struct part *part)
{
    if (!figures->parts_renumbered)
        return figure_named(figures, part->name);
    if (part->kind == PART_NPU_JOB)
        return figure_named(figures, "NPU jobs");
    const char *index = g_strrstr(part->name, " #");
    g_autofree char *type =
        index ? g_strndup(part->name, (size_t)(index - part->name)) : g_strdup(part->name);

    return figure_named(figures, type);
}

static void pool_parts(struct named_figures *figures, enum side side, const struct profile *profile)
{
    FOR_EACH (const struct part, part, profile->parts) {
        struct named_figure *figure = figure_of_part(figures, part);

        figure->present[side] = true;
        figure->type = part->kind == PART_CPU_OPERATOR ? CPU_OPERATOR_TYPE : NULL;
        accumulate(&figure->in_this_run, quantity_of_part(profile, part, METRIC_CPU_CYCLES));
    }
    FOR_EACH (const struct part, part, profile->parts) {
        struct named_figure *figure = figure_of_part(figures, part);

        pool_add(&figure->pools[side], profile->run, reading_of(figure->in_this_run));
        figure->in_this_run = UNKNOWN;
    }
}

static void compare_named(const struct comparison *comparison, GPtrArray *changes,
                          void (*pool)(struct named_figures *, enum side, const struct profile *))
{
    g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(named_figure_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct named_figures figures = {
        .in_order = in_order,
        .by_name = by_name,
        .parts_renumbered =
            !have_same_parts(comparison->sides[BEFORE]->first, comparison->sides[AFTER]->first),
    };

    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        FOR_EACH (const struct profile, profile, comparison->sides[side]->profiles)
            pool(&figures, side, profile);
    FOR_EACH (const struct named_figure, figure, in_order) {
        const struct reading sides[] = {pooled(comparison, BEFORE, &figure->pools[BEFORE]),
                                        pooled(comparison, AFTER, &figure->pools[AFTER])};
        bool one_sided = figure->present[BEFORE] != figure->present[AFTER];

        if (!one_sided && !known(sides[BEFORE].value) && !known(sides[AFTER].value))
            continue;
        struct change *change = changes_add(changes, figure->name, figure->name, sides);
        change->type = g_strdup(figure->type);
        if (one_sided)
            change_set_absent(change, figure->present[BEFORE] ? AFTER : BEFORE);
    }
}

static struct reading read_row(const struct profile *profile, const struct row *row,
                               enum layer_basis basis)
{
    if (basis == LAYERS_ISOLATED)
        return reading_of(row->isolated.cycles);
    if (basis == LAYERS_ESTIMATED)
        return reading_of(row->estimate_cycles);
    enum metric metric = basis == LAYERS_IN_PLACE_NPU ? METRIC_NPU_CYCLES : METRIC_CPU_CYCLES;
    if (!known(quantity_of_row(profile, row, metric)))
        return reading_of(UNKNOWN);
    return reading_in_place(profile->run, &row->in_place);
}

static bool has_basis(const struct profile *profile, enum layer_basis basis)
{
    FOR_EACH (const struct row, row, profile->rows)
        if (known(read_row(profile, row, basis).value))
            return true;
    return false;
}

static enum layer_basis common_basis(const struct comparison *comparison)
{
    const struct profile *before = comparison->sides[BEFORE]->first;
    const struct profile *after = comparison->sides[AFTER]->first;
    /* One model's estimates say nothing about two runs of it. */
    enum layer_basis last =
        g_strcmp0(before->model_hash, after->model_hash) == 0 ? LAYERS_ISOLATED : LAYERS_ESTIMATED;

    for (enum layer_basis basis = LAYERS_IN_PLACE_NPU; basis <= last; basis++)
        if (has_basis(before, basis) && has_basis(after, basis))
            return basis;
    return LAYERS_NONE;
}

static struct reading pool_row(const struct comparison *comparison, enum side side, guint index)
{
    const struct workload *workload = comparison->sides[side];
    const struct row *first = workload->first->rows->pdata[index];
    struct pool pool = {0};

    FOR_EACH (const struct profile, profile, workload->profiles) {
        const struct row *row = index < profile->rows->len ? profile->rows->pdata[index] : NULL;

        if (row && g_str_equal(row->name, first->name))
            pool_add(&pool, profile->run, read_row(profile, row, comparison->layer_basis));
    }
    return pooled(comparison, side, &pool);
}

/* One side of a match, as if it were one row. */
struct merged_rows {
    GString *name, *title;
    const struct row *first; /* NULL if there are none */
};

static struct reading merge_rows(const struct comparison *comparison, enum side side,
                                 const GArray *indices, struct merged_rows *merged)
{
    struct reading sum = reading_of(UNKNOWN);

    for (guint i = 0; i < indices->len; i++) {
        guint index = g_array_index(indices, guint, i);
        const struct row *row = comparison->sides[side]->first->rows->pdata[index];
        struct reading reading = pool_row(comparison, side, index);

        g_string_append_printf(merged->name, "%s%s", i ? CHAIN_SEPARATOR : "", row->name);
        g_string_append_printf(merged->title, "%s%s", i ? CHAIN_SEPARATOR : "", row->short_name);
        sum = i ? reading_sum(sum, reading) : reading;
        if (i == 0)
            merged->first = row;
    }
    return sum;
}

static void compare_match(struct comparison *comparison, const struct layer_match *match)
{
    struct merged_rows merged[SIDE_COUNT];
    struct reading sides[SIDE_COUNT];

    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        merged[side] = (struct merged_rows){g_string_new(NULL), g_string_new(NULL), NULL};
        sides[side] = merge_rows(comparison, side, match->rows[side], &merged[side]);
    }
    const struct merged_rows *shown = &merged[merged[AFTER].first ? AFTER : BEFORE];
    struct change *change =
        changes_add(comparison->layers, shown->name->str, shown->title->str, sides);

    change->type = g_strdup(shown->first ? shown->first->type : NULL);
    change->matched_by = match->by;
    if (merged[BEFORE].first && !g_string_equal(merged[BEFORE].name, shown->name))
        change->before_name = g_strdup(merged[BEFORE].name->str);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        if (!merged[side].first)
            change_set_absent(change, side);
        g_string_free(merged[side].name, TRUE);
        g_string_free(merged[side].title, TRUE);
    }
}

/* An empty remainder on one side is not a layer that was added or removed. */
static bool is_lone_remainder(const struct comparison *comparison, const struct layer_match *match)
{
    enum side side = match->rows[BEFORE]->len ? BEFORE : AFTER;
    const struct row *row =
        comparison->sides[side]->first->rows->pdata[g_array_index(match->rows[side], guint, 0)];

    return match->by == MATCHED_BY_NOTHING && row->kind == ROW_REMAINDER &&
           !(read_row(comparison->sides[side]->first, row, comparison->layer_basis).value > 0);
}

void compare_figures(struct comparison *comparison)
{
    const struct profile *before = comparison->sides[BEFORE]->first;
    const struct profile *after = comparison->sides[AFTER]->first;

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        compare_total(comparison, metric);
    compare_named(comparison, comparison->counters, pool_counters);
    if (before->parts->len && after->parts->len)
        compare_named(comparison, comparison->parts, pool_parts);
    changes_rank(comparison->parts);

    comparison->layer_basis = common_basis(comparison);
    if (comparison->layer_basis == LAYERS_NONE)
        return;
    g_autoptr(GPtrArray) matches = layers_match(before, after);
    FOR_EACH (const struct layer_match, match, matches)
        if (!is_lone_remainder(comparison, match))
            compare_match(comparison, match);
    changes_rank(comparison->layers);
}
