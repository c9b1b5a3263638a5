/* Lists what differs in how the two sides were built and run. */
#include "compare/comparison.h"

/* Each fact's name and value, in the order they are shown. */
struct facts {
    GPtrArray *names;
    GHashTable *values;
};

static void put(struct facts *facts, const char *name, const char *value)
{
    if (!value)
        return;
    g_ptr_array_add(facts->names, g_strdup(name));
    g_hash_table_insert(facts->values, g_strdup(name), g_strdup(value));
}

static void put_figure(struct facts *facts, const char *name, double value, const char *unit)
{
    g_autofree char *text = known(value) ? g_strdup_printf("%g %s", value, unit) : NULL;

    put(facts, name, text);
}

static void put_labels(struct facts *facts, const struct run *run)
{
    for (guint i = 0; i < length_of(run->labels); i++) {
        const char *label = run->labels->pdata[i];
        int length = (int)strcspn(label, "=");
        g_autofree char *name = g_strdup_printf("Label %.*s", length, label);

        put(facts, name, label + length + (label[length] != '\0'));
    }
}

static void put_vela(struct facts *facts, const struct vela_settings *vela)
{
    put(facts, "Vela version", vela->version);
    put(facts, "Memory mode", vela->memory_mode);
    put(facts, "Weights in", vela->weights_area);
    put(facts, "Feature maps in", vela->feature_map_area);
    put(facts, "Vela system", vela->system_config);
    put_figure(facts, "Vela clock", vela->clock_hz / 1e6, "MHz");
    put_figure(facts, "Vela SRAM speed", vela->sram_bytes_per_second / 1e6, "MB/s");
    put_figure(facts, "Vela external speed", vela->external_bytes_per_second / 1e6, "MB/s");
}

static void describe(struct facts *facts, const struct profile *profile)
{
    static const char *const origins[] = {
        [ORIGIN_HARDWARE] = "hardware", [ORIGIN_SIMULATOR] = "simulator"};
    const struct run *run = profile->run;
    const struct system *system = &profile->system;

    if (run->npu.kind != NPU_UNKNOWN)
        put(facts, "NPU", npu_title(run->npu).text);
    put(facts, "Ran on", origins[run->origin]);
    put(facts, "Model", profile->model_hash);
    put_vela(facts, &profile->vela);
    put_figure(facts, "NPU clock", system->npu_hz.value / 1e6, "MHz");
    put_figure(facts, "CPU clock", system->cpu_hz.value / 1e6, "MHz");
    put_figure(facts, "SRAM speed", system->bytes_per_cycle[PORT_SRAM].value, "bytes a cycle");
    put_figure(facts, "External speed", system->bytes_per_cycle[PORT_EXTERNAL].value,
               "bytes a cycle");
    put(facts, "Mode", run->mode);
    put(facts, "Recorded as", run->dialect);
    put(facts, "Title", run->title);
    put_labels(facts, run);
}

static void add_if_different(struct comparison *comparison, struct facts *facts, const char *name)
{
    const char *before = g_hash_table_lookup(facts[BEFORE].values, name);
    const char *after = g_hash_table_lookup(facts[AFTER].values, name);

    if (g_strcmp0(before, after) != 0) {
        struct setup_difference *difference = g_new(struct setup_difference, 1);

        *difference =
            (struct setup_difference){g_strdup(name), {g_strdup(before), g_strdup(after)}};
        g_ptr_array_add(comparison->setup, difference);
    }
    g_hash_table_remove(facts[BEFORE].values, name);
    g_hash_table_remove(facts[AFTER].values, name);
}

void compare_setup(struct comparison *comparison)
{
    struct facts facts[SIDE_COUNT];

    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        facts[side].names = g_ptr_array_new_with_free_func(g_free);
        facts[side].values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        describe(&facts[side], comparison->sides[side]->first);
    }
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        for (guint i = 0; i < facts[side].names->len; i++)
            add_if_different(comparison, facts, facts[side].names->pdata[i]);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        g_ptr_array_unref(facts[side].names);
        g_hash_table_unref(facts[side].values);
    }
}
