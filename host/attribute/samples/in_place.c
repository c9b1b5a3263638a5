#include "attribute/samples/in_place.h"

#define NORMAL_95 1.96
/* Below this, a difference of sums is rounding. */
#define NOTHING 1e-4

struct attribution *attribution_new(guint count)
{
    struct attribution *attribution = g_new0(struct attribution, 1);

    attribution->count = count;
    attribution->times = g_new0(struct unit_time, count + 1);
    return attribution;
}

void attribution_free(struct attribution *attribution)
{
    for (size_t i = 0; attribution->counts && i < attribution->totals.count; i++)
        g_free(attribution->counts[i]);
    g_free(attribution->counts);
    counters_clear(&attribution->totals);
    g_free(attribution->times);
    g_free(attribution);
}

void attribution_bounds(const struct attribution *attribution, guint first, guint last, double *low,
                        double *high)
{
    const struct unit_time *times = attribution->times;
    double dwell = 0, inside = -times[last].crossing_out;

    for (guint i = first; i <= last; i++) {
        dwell += times[i].dwell;
        inside += times[i].dwell + times[i].leave;
    }
    *high = times[first].crossing_in + inside + times[last].crossing_out;
    if (first == 0 && attribution->starts_exactly)
        inside += times[first].crossing_in;
    *low = fmax(dwell, inside);
}

/* A row's part of one job, over however many stretches it runs in. */
struct row_time {
    double cycles, low, high, variance;
    bool seen;
};

/* Samples a gap apart miscount a stretch by at most one, and one much shorter than a gap only
 * when they hit it. */
static double stretch_variance(const struct attribution *attribution, double cycles)
{
    double gap = attribution->gap;

    return fmin(gap * gap / 4, gap * (cycles + gap / attribution->jobs));
}

static void add_stretch(const struct attribution *attribution, guint first, guint last,
                        struct row_time *time, struct span *span)
{
    double low, high;

    span->cycles = 0;
    for (guint i = first; i <= last; i++) {
        span->cycles += attribution->times[i].cycles;
        time->seen |= attribution->times[i].seen;
    }
    attribution_bounds(attribution, first, last, &low, &high);
    time->cycles += span->cycles;
    time->low += low;
    time->high += high;
    time->variance += stretch_variance(attribution, span->cycles);
}

static GHashTable *sum_rows(const struct attribution *attribution, const GArray *units)
{
    GHashTable *times = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct span span = {0};

    for (guint first = 0, last; first < units->len; first = last + 1) {
        struct row *row = unit_at(units, first)->row;
        struct row_time *time = g_hash_table_lookup(times, row);

        for (last = first; last + 1 < units->len && unit_at(units, last + 1)->row == row;)
            last++;
        if (!time)
            g_hash_table_insert(times, row, time = g_new0(struct row_time, 1));
        add_stretch(attribution, first, last, time, &span);
        if (known(span.cycles) && !known(row->in_place.cycles))
            g_array_append_val(row->spans, span);
        span.start += known_or(span.cycles, 0);
    }
    return times;
}

static void add_time(struct in_place *to, const struct row_time *time, double jobs, double scale)
{
    double margin = jobs > 1 ? NORMAL_95 * sqrt(time->variance / jobs) : UNKNOWN;
    double low = fmin(time->low, time->cycles);
    double high = time->high < time->cycles ? time->cycles : time->high;

    if (!known(to->cycles))
        to->cycles = to->low = to->high = to->interval_low = to->interval_high = 0;
    to->cycles += scale * time->cycles;
    to->low += scale * low;
    to->high += scale * high;
    to->interval_low += known(margin) ? scale * fmax(time->cycles - margin, low) : UNKNOWN;
    to->interval_high += known(margin) ? scale * fmin(time->cycles + margin, high) : UNKNOWN;
    to->seen |= time->seen;
}

static void add_counts(const struct attribution *attribution, const GArray *units,
                       GHashTable *times, double scale, struct in_place *remainder)
{
    for (size_t i = 0; i < attribution->totals.count; i++) {
        const struct counter *total = &attribution->totals.items[i];
        const double *counts = attribution->counts[i];
        double left = total->value;

        for (guint unit = 0; counts && unit < units->len; unit++) {
            struct row *row = unit_at(units, unit)->row;
            const struct row_time *time = g_hash_table_lookup(times, row);

            if (!known(time->cycles))
                continue;
            counters_add(&row->in_place.counters, total->name, scale * counts[unit]);
            left -= counts[unit];
        }
        counters_add(&remainder->counters, total->name, left < NOTHING ? 0 : scale * left);
    }
}

void in_place_add(const struct attribution *attribution, const GArray *units, double scale,
                  struct in_place *remainder)
{
    g_autoptr(GHashTable) times = sum_rows(attribution, units);
    struct row_time left = {.cycles = attribution->cycles, .high = attribution->cycles};
    bool is_whole = true;
    GHashTableIter rows;
    void *row, *item;

    /* Summed in the rows' order, so that the result does not depend on their addresses. */
    g_autoptr(GHashTable) summed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        const struct row_time *time = g_hash_table_lookup(times, unit_at(units, i)->row);

        if (!g_hash_table_add(summed, unit_at(units, i)->row))
            continue;
        is_whole &= known(time->high) && known(time->cycles);
        if (known(time->cycles)) {
            left.cycles -= time->cycles;
            left.high -= time->low;
        }
    }
    g_hash_table_iter_init(&rows, times);
    while (g_hash_table_iter_next(&rows, &row, &item)) {
        struct row_time *time = item;

        /* The stretches of a cascade share their gaps, which the job's length makes plain. */
        if (is_whole)
            time->high = fmin(time->high, left.high + time->low);
        if (known(time->cycles))
            add_time(&((struct row *)row)->in_place, time, attribution->jobs, scale);
    }
    if (is_whole) {
        double high;

        attribution_bounds(attribution, units->len, units->len, &left.low, &high);
        left.high = fmin(left.high, high);
    }
    left.cycles = left.cycles < NOTHING ? 0 : left.cycles;
    left.seen = attribution->times[units->len].seen;
    left.variance = stretch_variance(attribution, left.cycles);
    add_time(remainder, &left, attribution->jobs, scale);
    add_counts(attribution, units, times, scale, remainder);
}
