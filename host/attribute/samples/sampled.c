#include "attribute/samples/sampled.h"

/* In jobs. Visits follow one another exactly, but those of a job that failed count too. */
#define MAX_SUM_OF_VISITS 1.01
#define MAX_SUM_AFTER_LOSS 2

/* How far an estimate may move. */
struct room {
    double low, high;
    bool at_edge;
};

static const struct kernel_sums *sums_at(const GArray *sums, guint index)
{
    return &g_array_index(sums, struct kernel_sums, index);
}

guint sampled_take_unit(const GArray *sums, const GArray *units, guint unit, guint *next)
{
    uint32_t last = unit < units->len ? unit_at(units, unit)->last_offset : UINT32_MAX;
    guint first = *next;

    while (*next < sums->len && sums_at(sums, *next)->offset <= last)
        ++*next;
    return *next - first;
}

/* Each sample stands for half the gap on either side. The first and last of a job have a gap
 * that is cut short, so near the edges each stands for a mean gap. */
static void read_unit(const struct kernel_sums *sums, guint count, double gap,
                      struct unit_time *time, struct room *room)
{
    for (guint i = 0; i < count; i++) {
        const struct kernel_sums *kernel = &sums[i];
        double around =
            kernel->at_edge ? kernel->visits * gap : (kernel->enter + kernel->leave) / 2;

        time->cycles += ratio(kernel->dwell + around, kernel->jobs);
        time->dwell += ratio(kernel->dwell, kernel->jobs);
        time->leave += ratio(kernel->leave, kernel->jobs);
        time->seen |= kernel->visits > 0;
        time->crossing_out = ratio(kernel->crossing + kernel->leave - kernel->enter, kernel->jobs);
        room->at_edge |= kernel->at_edge;
    }
    time->crossing_in = ratio(sums->crossing, sums->jobs);
}

/* Returns false if some unit's lines were lost. */
static bool read_units(struct attribution *attribution, const GArray *sums, const GArray *units,
                       struct room *rooms)
{
    bool is_whole = true;

    for (guint unit = 0, next = 0; unit <= units->len; unit++) {
        struct unit_time *time = &attribution->times[unit];
        guint count = sampled_take_unit(sums, units, unit, &next);

        if (count == (unit < units->len ? unit_at(units, unit)->kernels : 1))
            read_unit(sums_at(sums, next - count), count, attribution->gap, time, &rooms[unit]);
        else
            time->cycles = UNKNOWN;
        if (!known(time->cycles))
            *time = (struct unit_time){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false};
        is_whole &= known(time->crossing_in);
    }
    return is_whole;
}

static bool is_unseen(const struct attribution *attribution, guint unit)
{
    return unit < attribution->count && !attribution->times[unit].seen &&
           known(attribution->times[unit].cycles);
}

static void share_with_unseen(struct attribution *attribution)
{
    struct unit_time *times = attribution->times;

    for (guint first = 0, end; first < attribution->count; first = end + 1) {
        for (end = first; is_unseen(attribution, end);)
            end++;
        if (end == first)
            continue;
        bool has_before = first > 0 && times[first - 1].seen, has_after = times[end].seen;
        double ends = has_before + has_after;
        double share = fmin(times[first].crossing_in, attribution->gap) *
                       unseen_share(end - first, ends, attribution->jobs);

        for (guint unit = first; unit < end; unit++)
            times[unit].cycles = share / (end - first);
        if (has_before)
            times[first - 1].cycles -= share / ends;
        if (has_after)
            times[end].cycles -= share / ends;
    }
}

/* Moves estimates, each in proportion to its room, until they add up to the job. */
static void make_sum_exact(struct attribution *attribution, const struct room *rooms,
                           bool edges_only)
{
    g_autofree double *slack = g_new0(double, attribution->count + 1);
    struct unit_time *times = attribution->times;
    double missing = attribution->cycles, all_slack = 0;

    for (guint unit = 0; unit <= attribution->count; unit++)
        missing -= times[unit].cycles;
    for (guint unit = 0; unit <= attribution->count; unit++) {
        if (edges_only ? rooms[unit].at_edge : times[unit].seen || missing < 0)
            slack[unit] = (missing > 0 ? rooms[unit].high : rooms[unit].low) - times[unit].cycles;
        all_slack += slack[unit];
    }
    for (guint unit = 0; all_slack != 0 && unit <= attribution->count; unit++)
        times[unit].cycles += slack[unit] * fmin(missing / all_slack, 1);
}

bool sampled_adds_up(const struct run_stream *stream, bool lost_jobs)
{
    const GArray *sums = stream->kernel_sums;
    double job = stream->npu_cycles / stream->jobs, reached = 0, widest = 0;
    bool same_jobs = !lost_jobs && !(stream->failed_jobs > 0);

    for (guint i = 0; i < sums->len; i++) {
        const struct kernel_sums *kernel = sums_at(sums, i);

        reached += (i ? 0 : kernel->crossing / kernel->jobs) +
                   (kernel->dwell + kernel->leave) / kernel->jobs;
        widest = fmax(widest, fabs(kernel->crossing) / kernel->jobs);
        same_jobs &= kernel->jobs == stream->jobs;
    }
    double begun = 1 + known_or(stream->failed_jobs, 0) / stream->jobs;

    return !(fmax(reached, widest) >
             job * (same_jobs ? MAX_SUM_OF_VISITS : MAX_SUM_AFTER_LOSS * begun));
}

struct attribution *sampled_attribute(const struct run_stream *stream, const GArray *units)
{
    if (!known(stream->sample_gap))
        return NULL;

    struct attribution *attribution = attribution_new(units->len);
    g_autofree struct room *rooms = g_new0(struct room, units->len + 1);

    attribution->jobs = stream->jobs;
    attribution->cycles = stream->npu_cycles / stream->jobs;
    attribution->gap = stream->sample_gap;
    attribution->starts_exactly = true;
    bool is_whole = read_units(attribution, stream->kernel_sums, units, rooms);
    share_with_unseen(attribution);
    for (guint unit = 0; unit <= units->len; unit++) {
        struct unit_time *time = &attribution->times[unit];

        attribution_bounds(attribution, unit, unit, &rooms[unit].low, &rooms[unit].high);
        if (known(time->cycles))
            time->cycles = fmax(rooms[unit].low, fmin(time->cycles, rooms[unit].high));
    }
    counters_add_all(&attribution->totals, &stream->counters, 1 / stream->jobs);
    attribution->counts = g_new0(double *, attribution->totals.count);
    if (is_whole) {
        make_sum_exact(attribution, rooms, true);
        make_sum_exact(attribution, rooms, false);
        sampled_attribute_counters(attribution, stream, units);
    }
    return attribution;
}
