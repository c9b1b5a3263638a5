#include "attribute/isolated.h"

/* Whole inferences that differ by more than this did not run under the same conditions. */
#define MAX_DIFFERENCE 0.05

/* Equal for runs of one model on one system. NULL for a run that cannot be merged. */
static char *identity(const struct run *run)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (!run_has_segments(run) && !g_str_equal(run->mode, "sampled"))
        return NULL;
    g_string_printf(text, "%d %u %d %.0f %.0f", run->npu.kind, run->npu.macs_per_cycle, run->origin,
                    run->npu_hz, run->cpu_hz);
    FOR_EACH (const struct run_stream, stream, run->streams) {
        if (!stream->identified || stream->changed)
            return NULL;
        g_string_append_printf(text, " %x", stream->hash);
    }
    FOR_EACH (const char, label, run->labels)
        if (!g_str_has_prefix(label, "cut="))
            g_string_append_printf(text, "\n%s", label);
    return g_string_free(g_steal_pointer(&text), FALSE);
}

static bool merge(struct run *sampled, struct run *isolated)
{
    double whole = run_mean(isolated, isolated->npu_cycles);
    double difference = fabs(ratio(whole, run_mean(sampled, sampled->npu_cycles)) - 1);

    if (difference > MAX_DIFFERENCE) {
        findings_add(isolated->findings, FINDING_RUNS_DIFFER,
                     "This run is shown apart from the sampled run of the same model, since their "
                     "whole inferences differ by %.0f%%.",
                     100 * difference);
        return false;
    }
    for (guint i = 0; i < sampled->streams->len; i++) {
        struct run_stream *to = sampled->streams->pdata[i], *from = isolated->streams->pdata[i];

        to->segments = g_steal_pointer(&from->segments);
    }
    if (run_label(isolated, "cut") && !run_label(sampled, "cut"))
        run_add_label(sampled, "cut", run_label(isolated, "cut"));
    sampled->inferences_needed = fmax(sampled->inferences_needed, isolated->inferences_needed);
    g_ptr_array_extend_and_steal(sampled->findings, isolated->findings);
    isolated->findings = findings_new();
    return true;
}

struct pair {
    struct run *sampled, *isolated;
    guint runs;
};

void merge_isolated_runs(GPtrArray *runs)
{
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    FOR_EACH (struct run, run, runs) {
        g_autofree char *key = identity(run);
        struct pair *pair = key ? g_hash_table_lookup(pairs, key) : NULL;

        if (!key)
            continue;
        if (!pair)
            g_hash_table_insert(pairs, g_steal_pointer(&key), pair = g_new0(struct pair, 1));
        *(run_has_segments(run) ? &pair->isolated : &pair->sampled) = run;
        pair->runs++;
    }
    FOR_EACH_VALUE (const struct pair, pair, pairs)
        if (pair->runs == 2 && pair->sampled && pair->isolated &&
            merge(pair->sampled, pair->isolated))
            g_ptr_array_remove(runs, pair->isolated);
}
