#include "attribute/work.h"

#include "attribute/match.h"
#include "attribute/rows.h"
#include "model/inventory.h"

/* Whether IF, WHILE or a choice of methods decides which streams run. */
static bool has_streams_in_several_subgraphs(const struct model *model)
{
    const struct step *first = NULL;

    FOR_EACH (const struct step, step, model->steps) {
        if (step->stream < 0)
            continue;
        if (first && step->subgraph != first->subgraph)
            return true;
        first = step;
    }
    return false;
}

static void scale_row(struct row *row, double runs)
{
    row->estimate_cycles *= runs;
    row->work.macs *= runs;
    row->work.padded_macs *= runs;
    row->work.macs_16_bit *= runs;
    row->work.input_bytes *= runs;
    row->work.output_bytes *= runs;
}

/* How often each of the model's streams ran in one inference. The caller frees it. */
static double *count_runs(const struct model *model, const GArray *placements)
{
    double *runs = g_new0(double, model->streams->len);

    FOR_EACH_ELEMENT (const struct placement, placement, placements)
        runs[placement->stream] += placement->jobs_per_inference;
    return runs;
}

/* Returns whether each stream ran once an inference. */
static bool scale_rows(struct profile *profile, const struct model *model, const GArray *placements)
{
    g_autofree double *runs = count_runs(model, placements);
    bool each_once = true;

    FOR_EACH (struct row, row, profile->rows)
        if (runs[row->stream] > 0)
            scale_row(row, runs[row->stream]);
    for (guint i = 0; i < model->streams->len; i++)
        each_once &= !(fabs(runs[i] - 1) > 1e-6);
    return each_once;
}

static void sum_rows(struct profile *profile, const struct model *model)
{
    g_autoptr(Inventory) inventory = inventory_new(model);

    FOR_EACH (const struct row, row, profile->rows) {
        const struct work *work = &row->work;

        accumulate(&profile->work.macs, work->macs);
        accumulate(&profile->work.padded_macs, work->padded_macs);
        accumulate(&profile->work.macs_16_bit, work->macs_16_bit);
        accumulate(&profile->work.weight_bytes, work->weight_bytes);
        accumulate(&profile->work.input_bytes, work->input_bytes);
        accumulate(&profile->work.output_bytes, work->output_bytes);
    }
    profile->estimate_cycles = inventory->demand.estimate_cycles;
}

void work_add(struct profile *profile, const struct model *model, const GArray *placements)
{
    bool is_counted = placements->len > 0;

    if (is_counted ? scale_rows(profile, model, placements)
                   : !has_streams_in_several_subgraphs(model))
        sum_rows(profile, model);
    else
        findings_add(profile->run->findings, FINDING_STREAMS_NOT_ONCE,
                     "The model's streams %s each run once an inference, so the run is not set "
                     "against its MACs or Vela's estimate, and gets no advice on its layers.",
                     is_counted ? "did not" : "lie in several subgraphs, and need not");
}

GHashTable *shared_rows_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 (GDestroyNotify)profile_free);
}

void work_add_shared_rows(struct profile *profile, const struct model *model,
                          const GArray *placements, GHashTable *shared_rows)
{
    size_t counted = placements->len ? model->streams->len : 0;
    g_autoptr(GBytes) key =
        g_bytes_new_take(count_runs(model, placements), counted * sizeof(double));
    struct profile *shared = g_hash_table_lookup(shared_rows, key);

    if (!shared) {
        shared = profile_new(run_new(profile->run->file, profile->run->dialect));
        for (guint i = 0; i < model->streams->len; i++)
            g_array_unref(rows_add_stream(shared, model, i));
        work_add(shared, model, placements);
        g_hash_table_insert(shared_rows, g_bytes_ref(key), shared);
    }
    g_ptr_array_unref(profile->rows);
    profile->rows = g_ptr_array_ref(shared->rows);
    profile->work = shared->work;
    profile->estimate_cycles = shared->estimate_cycles;
    findings_add_all(profile->run->findings, shared->run->findings);
}
