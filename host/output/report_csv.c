#include "output/report.h"
#include "output/sheet.h"
#include "output/view.h"
#include "profile/schema.h"

enum {
    IN_PLACE,
    ISOLATED,
    TOTAL,
    COUNTER_KINDS
};

/* Every run has the same columns, so these are gathered from all. */
struct events {
    struct counters of[COUNTER_KINDS];
};

static struct events gather_events(const GPtrArray *profiles)
{
    struct events events = {0};

    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];

        if (!view_has_measured_rows(profile))
            view_note_events(&events.of[TOTAL], &profile->run->counters);
        for (guint j = 0; j < profile->rows->len; j++) {
            const struct row *row = profile->rows->pdata[j];

            view_note_events(&events.of[IN_PLACE], &row->in_place.counters);
            view_note_events(&events.of[ISOLATED], &row->isolated.counters);
        }
    }
    return events;
}

static void put_headings(struct sheet *sheet, const struct events *events)
{
    static const char *const prefixes[] = {"in_place_", "isolated_", "total_"};

    sheet_headings(sheet, "name,kind,run,file,simulated,damaged,inferences,"
                          "layer,type,stream,offsets,source_ops,"
                          "in_place_clock,in_place_cycles,low,high,interval_low,interval_high,"
                          "share,seen,isolated_cycles,near_fixed_cost,estimate_cycles,"
                          "total_npu_cycles,total_cpu_cycles,macs,weight_bytes,"
                          "milliseconds,mac_utilisation,sram_bytes_per_cycle,"
                          "external_bytes_per_cycle,bound");
    for (int kind = 0; kind < COUNTER_KINDS; kind++) {
        for (size_t i = 0; i < events->of[kind].count; i++) {
            g_autofree char *name =
                g_strconcat(prefixes[kind], events->of[kind].items[i].name, NULL);

            sheet_text(sheet, name);
        }
    }
    sheet_end_row(sheet);
}

static void put_flag(struct sheet *sheet, bool stated, bool value)
{
    if (stated)
        sheet_flag(sheet, value);
    else
        sheet_blanks(sheet, 1);
}

static void put_numbers(struct sheet *sheet, const GArray *numbers)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; numbers && i < numbers->len; i++)
        g_string_append_printf(text, "%s%d", i ? " " : "", g_array_index(numbers, int, i));
    sheet_text(sheet, text->str);
}

static void put_run(struct sheet *sheet, const struct run *run, guint index)
{
    sheet_figure(sheet, index + 1);
    sheet_text(sheet, run->file);
    put_flag(sheet, run->origin != ORIGIN_UNKNOWN, run->origin == ORIGIN_SIMULATOR);
    sheet_flag(sheet, view_is_damaged(run));
    sheet_figure(sheet, run->inferences);
}

static void put_measurements(struct sheet *sheet, const struct row *row, enum clock clock)
{
    const struct in_place *in_place = &row->in_place;

    sheet_text(sheet, row->type);
    sheet_index(sheet, row->stream);
    put_numbers(sheet, row->offsets);
    put_numbers(sheet, row->source_ops);
    sheet_text(sheet, known(in_place->cycles) ? clock_keys[clock] : NULL);
    sheet_figure(sheet, in_place->cycles);
    sheet_figure(sheet, in_place->low);
    sheet_figure(sheet, in_place->high);
    sheet_figure(sheet, in_place->interval_low);
    sheet_figure(sheet, in_place->interval_high);
    sheet_figure(sheet, in_place->share);
    put_flag(sheet, known(in_place->cycles), in_place->seen);
    sheet_figure(sheet, row->isolated.cycles);
    put_flag(sheet, known(row->isolated.cycles), row->isolated.near_fixed_cost);
    sheet_figure(sheet, row->estimate_cycles);
}

static void put_metrics(struct sheet *sheet, const struct work *work, const struct metrics *metrics)
{
    sheet_figure(sheet, work->macs);
    sheet_figure(sheet, work->weight_bytes);
    sheet_figure(sheet, metrics->milliseconds);
    sheet_figure(sheet, metrics->mac_utilisation);
    sheet_figure(sheet, metrics->ports[PORT_SRAM].bytes_per_cycle);
    sheet_figure(sheet, metrics->ports[PORT_EXTERNAL].bytes_per_cycle);
    sheet_text(sheet, metrics->bound);
}

static void put_counters(struct sheet *sheet, const struct counters *events,
                         const struct counters *values)
{
    for (size_t i = 0; i < events->count; i++)
        sheet_figure(sheet, counters_get(values, events->items[i].name));
}

static void put_layer(struct sheet *sheet, const struct events *events,
                      const struct profile *profile, guint run_index, guint index)
{
    const struct row *row = profile->rows->pdata[index];

    sheet_text(sheet, row->name);
    sheet_text(sheet, row_kind_keys[row->kind]);
    put_run(sheet, profile->run, run_index);
    sheet_figure(sheet, index);
    put_measurements(sheet, row, profile->clock);
    sheet_blanks(sheet, 2); /* total_npu_cycles and total_cpu_cycles */
    put_metrics(sheet, &row->work, &row->metrics);
    put_counters(sheet, &events->of[IN_PLACE], &row->in_place.counters);
    put_counters(sheet, &events->of[ISOLATED], &row->isolated.counters);
    sheet_blanks(sheet, events->of[TOTAL].count);
    sheet_end_row(sheet);
}

static void put_total(struct sheet *sheet, const struct events *events,
                      const struct profile *profile, guint run_index)
{
    const struct run *run = profile->run;
    const struct counters *names = &events->of[TOTAL];

    sheet_text(sheet, run->title ? run->title : "total");
    sheet_text(sheet, "total");
    put_run(sheet, run, run_index);
    sheet_blanks(sheet, 16); /* from layer to estimate_cycles */
    sheet_figure(sheet, profile->npu_cycles);
    sheet_figure(sheet, profile->cpu_cycles);
    put_metrics(sheet, &profile->work, &profile->metrics);
    sheet_blanks(sheet, events->of[IN_PLACE].count + events->of[ISOLATED].count);
    for (size_t i = 0; i < names->count; i++)
        sheet_figure(sheet, run_mean(run, counters_get(&run->counters, names->items[i].name)));
    sheet_end_row(sheet);
}

void report_csv(FILE *file, const GPtrArray *profiles)
{
    struct sheet sheet = {.file = file};
    struct events events = gather_events(profiles);

    put_headings(&sheet, &events);
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];

        if (!view_has_measured_rows(profile))
            put_total(&sheet, &events, profile, i);
        for (guint j = 0; j < profile->rows->len; j++)
            put_layer(&sheet, &events, profile, i, j);
    }
    for (int kind = 0; kind < COUNTER_KINDS; kind++)
        counters_clear(&events.of[kind]);
}
