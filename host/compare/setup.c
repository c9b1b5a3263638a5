/* Lists what differs in how the two sides were built and run. */
#include "compare/comparison.h"

/* Each setting's name and value, in the order they are shown. */
struct settings {
    GPtrArray *names;
    GHashTable *values;
};

static void put(struct settings *settings, const char *name, const char *value)
{
    if (!value)
        return;
    g_ptr_array_add(settings->names, g_strdup(name));
    g_hash_table_insert(settings->values, g_strdup(name), g_strdup(value));
}

static void put_figure(struct settings *settings, const char *name, double value, const char *unit)
{
    g_autofree char *text = known(value) ? g_strdup_printf("%g %s", value, unit) : NULL;

    put(settings, name, text);
}

static void put_labels(struct settings *settings, const struct run *run)
{
    for (guint i = 0; i < length_of(run->labels); i++) {
        const char *label = run->labels->pdata[i];
        int length = (int)strcspn(label, "=");
        g_autofree char *name = g_strdup_printf("Label %.*s", length, label);

        put(settings, name, label + length + (label[length] != '\0'));
    }
}

static void put_vela(struct settings *settings, const struct vela_settings *vela)
{
    put(settings, "Vela version", vela->version);
    put(settings, "Memory mode", vela->memory_mode);
    put(settings, "Weights in", vela->weights_area);
    put(settings, "Feature maps in", vela->feature_map_area);
    put(settings, "Vela system", vela->system_config);
    put_figure(settings, "Vela clock", vela->clock_hz / 1e6, "MHz");
    put_figure(settings, "Vela SRAM speed", vela->sram_bytes_per_second / 1e6, "MB/s");
    put_figure(settings, "Vela external speed", vela->external_bytes_per_second / 1e6, "MB/s");
}

static void describe(struct settings *settings, const struct profile *profile)
{
    static const char *const origins[] = {
        [ORIGIN_HARDWARE] = "hardware", [ORIGIN_SIMULATOR] = "simulator"};
    const struct run *run = profile->run;
    const struct system *system = &profile->system;

    if (run->npu.kind != NPU_UNKNOWN)
        put(settings, "NPU", npu_title(run->npu).text);
    put(settings, "Ran on", origins[run->origin]);
    put(settings, "Model", profile->model_hash);
    put_vela(settings, &profile->vela);
    put_figure(settings, "NPU clock", system->npu_hz.value / 1e6, "MHz");
    put_figure(settings, "CPU clock", system->cpu_hz.value / 1e6, "MHz");
    put_figure(settings, "SRAM speed", system->bytes_per_cycle[PORT_SRAM].value, "bytes a cycle");
    put_figure(settings, "External speed", system->bytes_per_cycle[PORT_EXTERNAL].value,
               "bytes a cycle");
    put(settings, "Mode", run->mode);
    put(settings, "Recorded as", run->dialect);
    put(settings, "Title", run->title);
    put_labels(settings, run);
}

static void add_if_different(struct comparison *comparison, struct settings *settings,
                             const char *name)
{
    const char *before = g_hash_table_lookup(settings[BEFORE].values, name);
    const char *after = g_hash_table_lookup(settings[AFTER].values, name);

    if (g_strcmp0(before, after) != 0) {
        struct setup_difference *difference = g_new(struct setup_difference, 1);

        *difference =
            (struct setup_difference){g_strdup(name), {g_strdup(before), g_strdup(after)}};
        g_ptr_array_add(comparison->setup, difference);
    }
    g_hash_table_remove(settings[BEFORE].values, name);
    g_hash_table_remove(settings[AFTER].values, name);
}

void compare_setup(struct comparison *comparison)
{
    struct settings settings[SIDE_COUNT];

    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        settings[side].names = g_ptr_array_new_with_free_func(g_free);
        settings[side].values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        describe(&settings[side], comparison->sides[side]->first);
    }
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        for (guint i = 0; i < settings[side].names->len; i++)
            add_if_different(comparison, settings, settings[side].names->pdata[i]);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        g_ptr_array_unref(settings[side].names);
        g_hash_table_unref(settings[side].values);
    }
}
