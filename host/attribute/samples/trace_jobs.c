/* A bad read returns the register read before it, which can be too high or too low. Trusting each
 * sample against the last would let one such value condemn those after it. So a job is the longest
 * chain of samples in which every step is physically possible. */
#include "attribute/samples/trace_jobs.h"

#include "format/stream.h"

#define WRAP 4294967296.0
/* How many bad samples in a row a chain can step over. */
#define REACH 32
/* A counter rises by at most one a cycle; the rest allows for the time between two reads. */
#define MAX_RATE 2
#define SKEW_CYCLES 256
#define U85_PORTS 4
/* Breaks ties against a sample that looks like a bad read. */
#define REPEAT_PENALTY 1e-3
/* A cycle counter that stands at no more than this many gaps was zeroed for the job. */
#define START_GAPS 4
#define MAX_STEP_RATIO 2

/* A trace's columns: the clock, the CPU's clock, then the events. */
enum {
    COLUMN_CLOCK,
    COLUMN_CPU,
    COLUMN_EVENTS,
};

struct reading {
    const struct trace *trace;
    enum clock clock;
    const struct boundaries *boundaries;
    guint columns;
    double *max_rates; /* by column, for each cycle of the clock */
};

struct boundaries boundaries_of(const struct stream *stream)
{
    guint words = stream->bytes / 4;
    struct boundaries boundaries = {stream->bytes, g_new0(guint8, words + 1)};

    for (guint at = 0; at < words; at += npuprof_command_words(stream->words[at]))
        boundaries.is_command[at] = true;
    boundaries.is_command[words] = true;
    return boundaries;
}

bool is_boundary(const struct boundaries *boundaries, double qread)
{
    if (!(qread >= 0 && qread < WRAP) || fmod(qread, 4) != 0)
        return false;
    return !boundaries->is_command ||
           (qread <= boundaries->stream_bytes && boundaries->is_command[(size_t)qread / 4]);
}

static double qread_at(const struct reading *reading, guint sample)
{
    return g_array_index(reading->trace->samples, struct sample, sample).qread;
}

static bool is_end(const struct reading *reading, guint sample)
{
    return reading->boundaries->is_command &&
           qread_at(reading, sample) == reading->boundaries->stream_bytes;
}

static double value_at(const struct reading *reading, guint sample, guint column)
{
    const struct trace *trace = reading->trace;
    const struct sample *row = &g_array_index(trace->samples, struct sample, sample);

    if (column >= COLUMN_EVENTS)
        return g_array_index(trace->values, double,
                             (size_t)sample * trace->events->len + column - COLUMN_EVENTS);
    return column == COLUMN_CLOCK && reading->clock == CLOCK_NPU ? row->npu_cycles
                                                                 : row->cpu_cycles;
}

/* Negative if the value fell by less than a wrap would explain. */
static double rise(const struct reading *reading, guint from, guint to, guint column)
{
    double before = value_at(reading, from, column);
    double change = value_at(reading, to, column) - before;

    return change < -WRAP / 2 && before < WRAP ? change + WRAP : change;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

/* What a column rises by in a cycle at its busiest, bad reads apart. */
static double busy_rate(const struct reading *reading, guint column)
{
    g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(double));

    for (guint i = 1; i < reading->trace->samples->len; i++) {
        double rate = ratio(rise(reading, i - 1, i, column), rise(reading, i - 1, i, COLUMN_CLOCK));

        if (rate >= 0)
            g_array_append_val(rates, rate);
    }
    g_array_sort(rates, compare_doubles);
    return rates->len ? g_array_index(rates, double, (rates->len - 1) * 9 / 10) : 0;
}

static double *find_max_rates(const struct reading *reading)
{
    double *rates = g_new0(double, reading->columns);
    double clock_ratio = 1; /* a CPU's clock may be slower than the NPU's */

    rates[COLUMN_CLOCK] = rates[COLUMN_CPU] = INFINITY;
    for (guint column = COLUMN_EVENTS; column < reading->columns; column++) {
        const char *name = reading->trace->events->pdata[column - COLUMN_EVENTS];
        bool sums_ports = g_str_has_prefix(name, "SRAM_") || g_str_has_prefix(name, "EXT_") ||
                          g_str_has_prefix(name, "cntr");

        rates[column] = sums_ports ? U85_PORTS : 1;
        if (reading->clock == CLOCK_CPU)
            clock_ratio = fmax(clock_ratio, busy_rate(reading, column) / rates[column]);
        /* These go on when a cycle counter that is gated has stopped. */
        else if (g_str_equal(name, "NPU_IDLE") || g_str_equal(name, "CYCLE"))
            rates[column] = INFINITY;
    }
    for (guint column = COLUMN_EVENTS; column < reading->columns; column++)
        rates[column] *= MAX_RATE * clock_ratio;
    return rates;
}

static bool can_rise(const struct reading *reading, guint from, guint to, guint column)
{
    double elapsed = rise(reading, from, to, COLUMN_CLOCK);
    double change = rise(reading, from, to, column);

    return !(change < 0 || change > reading->max_rates[column] * (elapsed + SKEW_CYCLES / 2.0));
}

static bool counts_can_follow(const struct reading *reading, guint from, guint to)
{
    bool can = true;

    for (guint column = 0; can && column < reading->columns; column++)
        can = can_rise(reading, from, to, column);
    return can;
}

static bool can_follow(const struct reading *reading, guint from, guint to)
{
    return qread_at(reading, from) <= qread_at(reading, to) && counts_can_follow(reading, from, to);
}

/* Whether some part of the NPU worked for more than `cycles` between a sample and a later one. */
static bool was_active(const struct reading *reading, guint from, guint to, double cycles)
{
    for (guint column = COLUMN_EVENTS; column < reading->columns; column++)
        if (g_str_has_suffix(reading->trace->events->pdata[column - COLUMN_EVENTS], "_ACTIVE") &&
            rise(reading, from, to, column) > cycles)
            return true;
    return false;
}

/* What keeping a sample is worth; 0 if it cannot be right whatever surrounds it. */
static double worth(const struct reading *reading, guint sample)
{
    double before = qread_at(reading, sample), sum = 1;

    if (!is_boundary(reading->boundaries, before) ||
        !known(value_at(reading, sample, COLUMN_CLOCK)))
        return 0;
    if (sample + 1 < reading->trace->samples->len && is_end(reading, sample) &&
        is_end(reading, sample + 1) && counts_can_follow(reading, sample, sample + 1) &&
        was_active(reading, sample, sample + 1, SKEW_CYCLES))
        return 0;
    for (guint column = COLUMN_EVENTS; column < reading->columns; column++) {
        double value = value_at(reading, sample, column);

        if (!known(value))
            return 0;
        sum -= value == before && value != 0 ? REPEAT_PENALTY : 0;
        before = value;
    }
    return sum;
}

/* Returns the indices of the samples to keep, from `first` up to `end`. */
static GArray *longest_chain(const struct reading *reading, guint first, guint end)
{
    g_autofree double *scores = g_new0(double, end - first);
    g_autofree guint *before = g_new0(guint, end - first); /* itself, at the start of a chain */
    GArray *chain = g_array_new(FALSE, FALSE, sizeof(guint));
    guint best = 0, length = 1;

    for (guint i = 0; i < end - first; i++) {
        double own = scores[i] = worth(reading, first + i);

        before[i] = i;
        for (guint j = i; own > 0 && j-- > 0 && i - j <= REACH;) {
            if (scores[j] > 0 && scores[j] + own > scores[i] &&
                can_follow(reading, first + j, first + i)) {
                scores[i] = scores[j] + own;
                before[i] = j;
            }
        }
        if (scores[i] > scores[best])
            best = i;
    }
    for (guint i = best; before[i] != i; i = before[i])
        length++;
    g_array_set_size(chain, scores[best] > 0 ? length : 0);
    for (guint i = best, at = chain->len; at-- > 0; i = before[i])
        g_array_index(chain, guint, at) = first + i;
    return chain;
}

/* Whether `other`, which is not in the chain, fits between `before` and `after` as well as the
 * sample that is. */
static bool is_rival(const struct reading *reading, guint before, guint other, guint after)
{
    return before < other && other < after && worth(reading, other) > 0 &&
           can_follow(reading, before, other) && can_follow(reading, other, after);
}

/* If two neighbours' QREADs are out of order and either could be the bad one, neither is kept. */
static void drop_disputed(const struct reading *reading, GArray *chain)
{
    guint *samples = (guint *)(void *)chain->data, kept = MIN(chain->len, 1);

    for (guint i = 1; i < chain->len; i++) {
        guint sample = samples[i], before = samples[kept - 1];
        guint after = i + 1 < chain->len ? samples[i + 1] : 0;
        double qread = qread_at(reading, sample);

        if (!(is_rival(reading, before, sample - 1, after) &&
              qread_at(reading, sample - 1) > qread) &&
            !(is_rival(reading, before, sample + 1, after) &&
              qread_at(reading, sample + 1) < qread))
            samples[kept++] = sample;
    }
    g_array_set_size(chain, kept);
}

/* Whether a sample shows the end of the stream while the job around it carries on. */
static bool is_false_end(const struct reading *reading, guint sample)
{
    double next = qread_at(reading, sample + 1);
    bool follows_end = sample < 2 || is_end(reading, sample - 2);
    bool precedes_end = sample + 2 >= reading->trace->samples->len || is_end(reading, sample + 2);

    /* Jobs so short that each has one other sample look the same, but their ends are real. */
    if (sample == 0 || (follows_end && precedes_end))
        return false;
    return qread_at(reading, sample - 1) <= next &&
           (follows_end || qread_at(reading, sample - 2) <= next) &&
           rise(reading, sample, sample + 1, COLUMN_CLOCK) >= 0;
}

/* QREAD fell and stayed down, which no one bad read explains. */
static bool starts_job(const struct reading *reading, guint sample)
{
    guint count = reading->trace->samples->len;
    double level = qread_at(reading, sample - 1), qread = qread_at(reading, sample);

    if (sample + 1 >= count || !(qread < level))
        return false;
    double next = qread_at(reading, sample + 1);
    double after_next = sample + 2 < count ? qread_at(reading, sample + 2) : next;

    if (is_end(reading, sample - 1) && !is_false_end(reading, sample - 1))
        return next < level || (after_next > qread && after_next < level);
    level = fmin(level, sample >= 2 ? qread_at(reading, sample - 2) : -1);
    return qread < level && next < level && after_next < level;
}

/* A CPU's clock is not zeroed for a job, so it is wound back at the rate of the busiest event. */
static double cycles_since_zero(const struct reading *reading, const guint *samples)
{
    double most = 0, cycles = reading->columns > COLUMN_EVENTS ? 0 : UNKNOWN;

    if (reading->clock == CLOCK_NPU)
        return value_at(reading, samples[0], COLUMN_CLOCK);
    for (guint column = COLUMN_EVENTS; column < reading->columns; column++) {
        double count = value_at(reading, samples[0], column);

        if (count > most) {
            most = count;
            cycles = round(ratio(count * rise(reading, samples[0], samples[1], COLUMN_CLOCK),
                                 rise(reading, samples[0], samples[1], column)));
        }
    }
    return cycles;
}

/* How long before its first sample the job began, if the PMU was zeroed then; else UNKNOWN. */
static double lead_time(const struct reading *reading, const guint *samples, guint count)
{
    double start = cycles_since_zero(reading, samples), longest = 0;

    if (qread_at(reading, samples[0]) == 0)
        return UNKNOWN;
    for (guint i = 1; i < count; i++)
        longest = fmax(longest, rise(reading, samples[i - 1], samples[i], COLUMN_CLOCK));
    for (guint column = COLUMN_EVENTS; column < reading->columns; column++)
        if (value_at(reading, samples[0], column) >
            reading->max_rates[column] * (start + SKEW_CYCLES / 2.0))
            return UNKNOWN;
    return start <= START_GAPS * longest && (start > 0 || reading->clock == CLOCK_NPU) ? start
                                                                                       : UNKNOWN;
}

static void add_point(const struct reading *reading, struct trace_job *job, guint sample,
                      const double *sums, bool follows_rejected)
{
    struct point point = {(uint32_t)qread_at(reading, sample), sums[COLUMN_CLOCK], sums[COLUMN_CPU],
                          follows_rejected};

    g_array_append_val(job->points, point);
    g_array_append_vals(job->counts, &sums[COLUMN_EVENTS], reading->columns - COLUMN_EVENTS);
}

/* The one event that makes `sample` impossible, or 0 if there is more wrong with it than that.
 * It follows a kept sample; `next` is the kept one after it, or itself at the end of a job. */
static guint only_bad_event(const struct reading *reading, guint sample, guint next)
{
    double qread = qread_at(reading, sample);
    guint bad = 0;

    if (!is_boundary(reading->boundaries, qread) || qread < qread_at(reading, sample - 1) ||
        qread > qread_at(reading, next) || !known(value_at(reading, sample, COLUMN_CLOCK)))
        return 0;
    for (guint column = 0; column < reading->columns; column++) {
        if (can_rise(reading, sample - 1, sample, column) &&
            can_rise(reading, sample, next, column) &&
            (column == COLUMN_CPU || known(value_at(reading, sample, column))))
            continue;
        /* A value between its neighbours' could as well mean that the clock was misread. */
        if (bad || column < COLUMN_EVENTS ||
            (next != sample && rise(reading, sample - 1, sample, column) >= 0 &&
             rise(reading, sample, next, column) >= 0))
            return 0;
        bad = column;
    }
    return bad;
}

/* A sample with one bad counter still says where QREAD was, and when. Dropping that would widen
 * the bounds of the layers around it, so only the counter is replaced, by interpolation. */
static guint add_repaired(const struct reading *reading, struct trace_job *job, guint sample,
                          guint next, const double *sums_before)
{
    guint bad = only_bad_event(reading, sample, next);

    if (!bad)
        return 0;
    g_autofree double *sums = g_memdup2(sums_before, reading->columns * sizeof *sums);
    double part = ratio(rise(reading, sample - 1, sample, COLUMN_CLOCK),
                        rise(reading, sample - 1, next, COLUMN_CLOCK));

    for (guint column = 0; column < reading->columns; column++)
        if (column != bad)
            sums[column] += rise(reading, sample - 1, sample, column);
    if (next != sample)
        sums[bad] += known_or(part, 0) * rise(reading, sample - 1, next, bad);
    add_point(reading, job, sample, sums, false);
    return bad;
}

static struct trace_job *make_job(const struct reading *reading, const guint *samples, guint count,
                                  guint end)
{
    struct trace_job *job = g_new0(struct trace_job, 1);
    g_autofree double *sums = g_new0(double, reading->columns);
    double lead = lead_time(reading, samples, count);
    guint last = samples[count - 1];

    job->trace = reading->trace;
    job->points = g_array_new(FALSE, TRUE, sizeof(struct point));
    job->counts = g_array_new(FALSE, TRUE, sizeof(double));
    if (known(lead)) {
        g_array_set_size(job->points, 1);
        g_array_set_size(job->counts, reading->columns - COLUMN_EVENTS);
        sums[COLUMN_CLOCK] = lead;
        sums[COLUMN_CPU] = reading->clock == CLOCK_CPU ? lead : UNKNOWN;
        for (guint column = COLUMN_EVENTS; column < reading->columns; column++)
            sums[column] = value_at(reading, samples[0], column);
    }
    for (guint i = 0; i < count; i++) {
        guint rejected = i > 0 ? samples[i] - samples[i - 1] - 1 : 0;

        if (rejected == 1 && add_repaired(reading, job, samples[i] - 1, samples[i], sums))
            rejected = 0;
        for (guint column = 0; i > 0 && column < reading->columns; column++)
            sums[column] += rise(reading, samples[i - 1], samples[i], column);
        add_point(reading, job, samples[i], sums, rejected > 0);
    }
    if (last + 1 < end && !is_end(reading, last) && is_end(reading, last + 1)) {
        guint bad = add_repaired(reading, job, last + 1, last + 1, sums);

        job->short_event = bad ? reading->trace->events->pdata[bad - COLUMN_EVENTS] : NULL;
    }
    return job;
}

/* Returns how many samples it rejected. Of those before the start and after the end, only the
 * nearest says anything. */
static guint add_job(const struct reading *reading, guint first, guint end, GPtrArray *jobs)
{
    g_autoptr(GArray) chain = longest_chain(reading, first, end);

    drop_disputed(reading, chain);
    const guint *samples = (const guint *)(void *)chain->data;
    guint count = chain->len;

    /* QREAD stays 0 until the first commands have been fetched, but the NPU is at work. */
    while (count > 1 && qread_at(reading, samples[1]) == 0 &&
           !was_active(reading, samples[0], samples[1], 0)) {
        samples++;
        count--;
    }
    while (count > 1 && is_end(reading, samples[count - 2]))
        count--;
    if (count < 2 || rise(reading, samples[0], samples[count - 1], COLUMN_CLOCK) == 0)
        return end - first;
    g_ptr_array_add(jobs, make_job(reading, samples, count, end));
    return end - first - chain->len;
}

/* Whether QREAD could have moved by `bytes` in the step that ends at `sample`: the step may
 * not be far longer than the others, nor pass most of the stream unless others go as far. */
static bool is_usual_step(const struct reading *reading, guint sample, double bytes)
{
    double most_bytes = 0, most_cycles = 0;

    for (guint i = 2; i + 1 < reading->trace->samples->len; i++) {
        most_bytes = fmax(most_bytes, qread_at(reading, i) - qread_at(reading, i - 1));
        most_cycles = fmax(most_cycles, rise(reading, i - 1, i, COLUMN_CLOCK));
    }
    return bytes <= fmax(MAX_STEP_RATIO * most_bytes, reading->boundaries->stream_bytes / 2.0) &&
           rise(reading, sample - 1, sample, COLUMN_CLOCK) <= MAX_STEP_RATIO * most_cycles;
}

/* A trace's first and last samples hold its length, so one whose QREAD alone is impossible is not
 * dropped. It is taken to be before the start or after the end. Returns how many were mended. */
static guint mend_ends(const struct reading *reading, struct sample *samples, guint count)
{
    if (count < 4)
        return 0;
    struct sample *last = &samples[count - 1];
    double end = fmax(reading->boundaries->stream_bytes, last[-1].qread);
    bool first_is_bad = !is_boundary(reading->boundaries, samples[0].qread) ||
                        samples[0].qread > fmax(samples[1].qread, samples[2].qread);
    bool last_is_bad = !is_boundary(reading->boundaries, last->qread) ||
                       last->qread < fmin(last[-1].qread, last[-2].qread);

    first_is_bad = first_is_bad && samples[1].qread > 0 && counts_can_follow(reading, 0, 1) &&
                   is_usual_step(reading, 1, samples[1].qread);
    last_is_bad = last_is_bad && counts_can_follow(reading, count - 2, count - 1) &&
                  is_usual_step(reading, count - 1, end - last[-1].qread);
    if (first_is_bad)
        samples[0].qread = 0;
    if (last_is_bad)
        last->qread = end;
    return first_is_bad + last_is_bad;
}

static void job_free(void *item)
{
    struct trace_job *job = item;

    g_array_unref(job->points);
    g_array_unref(job->counts);
    g_free(job);
}

GPtrArray *trace_jobs_new(void)
{
    return g_ptr_array_new_with_free_func(job_free);
}

guint trace_find_jobs(struct trace *trace, enum clock clock, const struct boundaries *boundaries,
                      GPtrArray *jobs)
{
    struct reading reading = {trace, clock, boundaries, COLUMN_EVENTS + trace->events->len, NULL};
    g_autofree double *max_rates = find_max_rates(&reading);

    reading.max_rates = max_rates;
    guint rejected = mend_ends(&reading, (void *)trace->samples->data, trace->samples->len);
    for (guint first = 0, end; first < trace->samples->len; first = end) {
        for (end = first + 1; end < trace->samples->len && !starts_job(&reading, end);)
            end++;
        rejected += add_job(&reading, first, end, jobs);
    }
    return rejected;
}
