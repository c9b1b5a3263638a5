/* Which of Vela's CSV files are of this compilation. */
#include <string.h>

#include "base/figure.h"
#include "base/files_read.h"
#include "model/companions/companions.h"
#include "model/companions/vela_csv.h"
#include "model/file.h"

enum {
    MAX_SUMMARIES = 64,
};

/* UNKNOWN unless every kernel has an estimate: of several subgraphs, Regor keeps the last only. */
static double database_total(const struct database *database, bool with_fused)
{
    double total = UNKNOWN;

    for (guint i = 0; database && i < database->works->len; i++) {
        const struct db_work *work = database->works->pdata[i];

        if (work->queued && !work->primary && !known(work->cycles))
            return UNKNOWN;
        if (work->queued || !work->primary || with_fused)
            accumulate(&total, work->cycles);
    }
    return total;
}

/* Vela 4 gives fused work cycles of its own, and its releases differ in which they count. */
static bool read_summary(const struct model *model, const char *path,
                         const struct database *database, struct vela_settings *settings,
                         GError **error)
{
    double least = database_total(database, false), most = database_total(database, true);

    if (!vela_summary_read(path, model, settings, error))
        return false;
    if (known(least) && !vela_totals_agree(CLAMP(settings->estimate_cycles, least, most),
                                           settings->estimate_cycles))
        return fail(error, "it estimates %s cycles, and the debug database %s",
                    grouped(settings->estimate_cycles).text, grouped(least).text);
    return true;
}

static void adopt(struct vela_settings *own, struct vela_settings *summary)
{
    struct vela_settings old = *own;

    *own = *summary;
    own->version = g_steal_pointer(&old.version);
    own->options = g_steal_pointer(&old.options);
    *summary = old;
}

/* Each system configuration tried leaves a summary of its own, so several may lie there. Returns
 * the estimate of the one that fits, or UNKNOWN. */
static double use_summary(struct companions *companions, const char *network_path,
                          const struct database *database)
{
    g_autofree char *directory = g_path_get_dirname(network_path);
    g_autofree char *prefix = g_path_get_basename(network_path);
    g_autoptr(GPtrArray) paths = files_in(directory, prefix, ".csv");
    g_auto(VelaSettings) chosen = {0};
    g_autoptr(GError) cause = NULL;
    const char *chosen_path = NULL;

    for (guint i = 0; i < MIN(paths->len, MAX_SUMMARIES); i++) {
        g_auto(VelaSettings) settings = {0};

        if (!read_summary(companions->model, paths->pdata[i], database, &settings,
                          cause ? NULL : &cause))
            continue;
        if (chosen_path) {
            GError *rivalry = g_error_new(
                NPUPROF_ERROR, 0,
                "%s fits the model as well, so the settings it was compiled with are unknown",
                (char *)paths->pdata[i]);

            companions_reject(companions, chosen_path, false, rivalry, NULL);
            return UNKNOWN;
        }
        chosen_path = paths->pdata[i];
        chosen = settings;
        settings = (struct vela_settings){0};
    }
    if (!chosen_path) {
        if (cause)
            companions_reject(companions, paths->pdata[0], false, g_steal_pointer(&cause), NULL);
        return UNKNOWN;
    }
    companions_use(companions, chosen_path);
    adopt(&companions->model->vela, &chosen);
    return companions->model->vela.estimate_cycles;
}

static void use_per_layer(struct companions *companions, struct database *database, double total)
{
    g_autofree char *path = companions_sibling(database, "_per-layer.csv");
    GError *cause = NULL;

    files_read_add(path); /* a companion even when it is not needed */
    if (database->has_estimates || !g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    if (vela_per_layer_read(path, database, total, &cause))
        companions_use(companions, path);
    else
        companions_reject(companions, path, false, cause, NULL);
}

void companions_read_csv_files(struct companions *companions)
{
    struct model *model = companions->model;
    double sum = 0;

    if (!model->streams->len)
        return;
    if (!companions->databases->len) {
        g_autofree char *name = g_strconcat(companions->network, "_summary_", NULL);
        g_autofree char *prefix = g_build_filename(companions->directory, name, NULL);

        sum = use_summary(companions, prefix, NULL);
    }
    for (guint i = 0; i < companions->databases->len; i++) {
        struct database *database = companions->databases->pdata[i];
        g_autofree char *prefix = companions_sibling(database, "_summary_");
        double total = use_summary(companions, prefix, database);

        use_per_layer(companions, database, total);
        sum += known_or(total, database_total(database, false));
    }
    bool whole =
        !companions->partitioned || MAX(companions->databases->len, 1) == model->streams->len;
    model->vela.estimate_cycles = whole ? sum : UNKNOWN;
}
