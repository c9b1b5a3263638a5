#include "attribute/samples/traces.h"

#include "attribute/samples/in_place.h"
#include "attribute/samples/trace_shares.h"
#include "attribute/samples/unmoved.h"

/* In a stream that is not the one that ran, about a third of all QREAD values are impossible. */
#define MAX_IMPOSSIBLE_SHARE 0.15
#define MAX_IMPOSSIBLE_ALWAYS_ALLOWED 2
/* If this many moves of QREAD all fit a stream, one last value that does not is a bad read. */
#define CONVINCING_MOVES 16

/* The jobs of one of the model's streams or, without a model, all of them. */
struct traced_stream {
    struct command_map commands;
    GPtrArray *jobs;
};

struct stream_fit {
    guint impossible;
    bool ends_there, ends_elsewhere;
};

static void traced_stream_clear(void *item)
{
    struct traced_stream *stream = item;

    g_free(stream->commands.is_command);
    g_ptr_array_unref(stream->jobs);
}

static struct traced_stream *traced_at(const GArray *streams, guint index)
{
    return &g_array_index(streams, struct traced_stream, index);
}

static GArray *traced_streams_new(const struct model *model)
{
    GArray *streams = g_array_new(FALSE, TRUE, sizeof(struct traced_stream));

    g_array_set_clear_func(streams, traced_stream_clear);
    g_array_set_size(streams, model ? model->streams->len : 1);
    for (guint i = 0; i < streams->len; i++) {
        traced_at(streams, i)->jobs = trace_jobs_new();
        if (model)
            traced_at(streams, i)->commands = command_map_of(model->streams->pdata[i]);
    }
    return streams;
}

static GPtrArray *traces_of(const struct run *run)
{
    GPtrArray *traces = g_ptr_array_new();

    FOR_EACH (const struct run_stream, stream, run->streams)
        FOR_EACH (struct trace, trace, stream->traces)
            if (trace->samples->len)
                g_ptr_array_add(traces, trace);
    return traces;
}

bool run_has_traces(const struct run *run)
{
    g_autoptr(GPtrArray) traces = run->streams ? traces_of(run) : NULL;

    return length_of(traces) > 0;
}

static const struct sample *sample_at(const struct trace *trace, guint index)
{
    return &g_array_index(trace->samples, struct sample, index);
}

static bool choose_clock(struct profile *profile, const GPtrArray *traces, GError **error)
{
    guint with_npu = 0, with_cpu = 0;

    FOR_EACH (const struct trace, trace, traces) {
        bool npu = false, cpu = false;

        for (guint j = 0; j < trace->samples->len; j++) {
            npu |= sample_at(trace, j)->npu_cycles > 0;
            cpu |= sample_at(trace, j)->cpu_cycles > 0;
        }
        if (!npu && !cpu)
            return fail(error, "%s: the samples' cycle counts are all empty or 0",
                        trace->file ? trace->file : profile->run->file);
        with_npu += npu;
        with_cpu += cpu;
    }
    profile->clock = with_npu == traces->len ? CLOCK_NPU : CLOCK_CPU;
    return with_npu == traces->len || with_cpu == traces->len ||
           fail(error,
                "%s: some tables have only npu_cycles and others only cpu_cycles; report "
                "them apart",
                profile->run->file);
}

static struct stream_fit fit_of(const struct trace *trace, const struct command_map *commands)
{
    guint count = trace->samples->len;
    double last = sample_at(trace, count - 1)->qread;
    struct stream_fit fit = {.ends_there = last == commands->stream_bytes};
    guint moves = 0;

    for (guint i = 0; i < count; i++) {
        double qread = sample_at(trace, i)->qread;

        fit.impossible += known(qread) && !is_at_command(commands, qread);
        moves += i > 0 && qread > sample_at(trace, i - 1)->qread;
    }
    if (count > 2 && !fit.ends_there) {
        double before = sample_at(trace, count - 2)->qread;
        /* A stale first sample holds the length of the stream that really ran. */
        bool is_stale_end = last == sample_at(trace, 0)->qread && sample_at(trace, 1)->qread < last;
        bool runs_over = last > commands->stream_bytes && fmod(last, 4) == 0 &&
                         before != commands->stream_bytes && last >= before && last < 2 * before;

        fit.ends_elsewhere =
            is_stale_end || (runs_over && (fit.impossible > 1 || moves < CONVINCING_MOVES));
    }
    return fit;
}

/* Lower is better. Among equals, streams take turns. */
static double misfit(struct stream_fit fit, const struct traced_stream *stream)
{
    return (fit.impossible * 4.0 + fit.ends_elsewhere * 2 + !fit.ends_there) * UINT32_MAX +
           stream->jobs->len;
}

static struct traced_stream *choose_stream(const struct trace *trace, const GArray *streams,
                                           const struct model *model, GError **error)
{
    struct traced_stream *best = traced_at(streams, 0);
    struct stream_fit best_fit = fit_of(trace, &best->commands);

    for (guint i = 1; i < streams->len; i++) {
        struct stream_fit fit = fit_of(trace, &traced_at(streams, i)->commands);

        if (misfit(fit, traced_at(streams, i)) < misfit(best_fit, best)) {
            best = traced_at(streams, i);
            best_fit = fit;
        }
    }
    if (best_fit.ends_elsewhere)
        set_error(error,
                  "%s is not the model that ran: its stream has %s bytes, and QREAD ends at %s",
                  model->path, grouped(best->commands.stream_bytes).text,
                  grouped(sample_at(trace, trace->samples->len - 1)->qread).text);
    else if (best_fit.impossible >
             MAX(MAX_IMPOSSIBLE_ALWAYS_ALLOWED, MAX_IMPOSSIBLE_SHARE * trace->samples->len))
        set_error(error,
                  "%s is not the model that ran: %u of %u QREAD values are not at a command of its "
                  "stream of %s bytes",
                  model->path, best_fit.impossible, trace->samples->len,
                  grouped(best->commands.stream_bytes).text);
    else
        return best;
    return NULL;
}

static bool find_jobs(struct profile *profile, const struct model *model, const GPtrArray *traces,
                      GArray *streams, GError **error)
{
    struct run *run = profile->run;

    run->samples_kept = 0;
    run->samples_rejected = known_or(run->samples_rejected, 0);
    FOR_EACH (struct trace, trace, traces) {
        const char *file = trace->file ? trace->file : run->file;
        struct traced_stream *stream =
            model ? choose_stream(trace, streams, model, error) : traced_at(streams, 0);

        if (!stream) {
            g_prefix_error(error, "%s: ", file);
            return false;
        }
        guint jobs = stream->jobs->len, recorded = trace->samples->len;

        if (g_str_equal(run->dialect, "monitor"))
            trace_restore_unmoved(trace);
        guint rejected = trace_find_jobs(trace, profile->clock, &stream->commands, stream->jobs);
        if (stream->jobs->len == jobs && trace->file)
            return fail(error, "%s: no two samples show a job under way", file);
        if (trace->short_event)
            findings_add(run->findings, FINDING_PARTIAL_TRACE,
                         "%s was misread in a job's last sample, so its total is left out.",
                         trace->short_event);
        run->samples_kept += recorded - MIN(rejected, recorded);
        run->samples_rejected += rejected;
    }
    /* A stale first sample in each job is usual. */
    if (run->samples_rejected - traces->len > MAX_REJECTED_SHARE * run->samples_kept + 2)
        findings_add(run->findings, FINDING_SAMPLES_REJECTED,
                     "%s samples were rejected as stale or corrupt, and %s kept.",
                     grouped(run->samples_rejected).text, grouped(run->samples_kept).text);
    return true;
}

/* Part of a job would pull every mean down, so parts are used only for want of a whole one.
 * Returns whether there is one. */
static bool drop_partial_jobs(struct run *run, struct traced_stream *stream)
{
    uint32_t bytes = stream->commands.stream_bytes;
    guint count = stream->jobs->len, whole = 0;

    for (guint i = 0; i < count; i++) {
        void *job = stream->jobs->pdata[i];

        if (trace_job_is_whole(job, bytes)) {
            stream->jobs->pdata[i] = stream->jobs->pdata[whole];
            stream->jobs->pdata[whole++] = job;
        }
    }
    if (whole == count)
        return true;
    if (whole > 0) {
        findings_add(run->findings, FINDING_PARTIAL_TRACE,
                     "%u of %u jobs were left out: their samples miss the start or the end.",
                     count - whole, count)
            ->severity = SEVERITY_WARNING;
        g_ptr_array_set_size(stream->jobs, (int)whole);
        return true;
    }
    const struct trace_job *job = stream->jobs->pdata[0];
    findings_add(
        run->findings, FINDING_PARTIAL_TRACE,
        "The samples cover only QREAD %s to %s of %s, so they give no totals, and no times "
        "for the layers at the edges. Take a sample just before the job and one after it.",
        grouped(point_at(job, 0)->qread).text,
        grouped(point_at(job, job->points->len - 1)->qread).text, grouped(bytes).text);
    return false;
}

/* What a log printed itself stands. Streams that were traced less often count as often. */
static void complete_totals(struct profile *profile, const GArray *streams)
{
    struct run *run = profile->run;
    struct counters counters = {0};
    double inferences = 0, jobs = 0, cycles = 0, cpu_cycles = 0;

    for (guint i = 0; i < streams->len; i++) {
        const GPtrArray *traced = traced_at(streams, i)->jobs;
        struct counters means = {0};

        trace_mean_counts(traced, &means);
        FOR_EACH (const struct trace_job, job, traced) {
            cycles += point_at(job, job->points->len - 1)->cycles / traced->len;
            cpu_cycles += point_at(job, job->points->len - 1)->cpu_cycles / traced->len;
            if (job->trace->short_event)
                counters_set(&means, job->trace->short_event, UNKNOWN);
        }
        counters_add_all(&counters, &means, 1);
        counters_clear(&means);
        inferences = MAX(inferences, traced->len);
        jobs += traced->len;
    }
    if (jobs > 0 && !known(run->npu_cycles) && !run->counters.count) {
        run->inferences = inferences;
        run->jobs = jobs;
        inferences = run->basis == BASIS_TOTAL ? inferences : 1;
        run->npu_cycles = profile->clock == CLOCK_NPU ? round(cycles * inferences) : UNKNOWN;
        run->cpu_wait_cycles = cpu_cycles > 0 ? round(cpu_cycles * inferences) : UNKNOWN;
        counters_add_all(&run->counters, &counters, inferences);
        FOR_EACH_COUNTER (counter, &run->counters)
            counter->value = round(counter->value);
    }
    counters_clear(&counters);
}

bool traces_join(struct profile *profile, const struct model *model, const GPtrArray *units,
                 struct in_place *remainder, GError **error)
{
    g_autoptr(GPtrArray) traces = traces_of(profile->run);
    g_autoptr(GArray) streams = traced_streams_new(model);
    double gap = UNKNOWN;
    bool is_whole = true;

    if (!choose_clock(profile, traces, error) || !find_jobs(profile, model, traces, streams, error))
        return false;
    for (guint i = 0; model && i < streams->len; i++) {
        struct traced_stream *stream = traced_at(streams, i);

        if (!stream->jobs->len)
            continue;
        is_whole &= drop_partial_jobs(profile->run, stream);

        g_autoptr(Attribution) attribution =
            trace_attribute(stream->jobs, units->pdata[i], stream->commands.stream_bytes);
        if (attribution)
            in_place_add(profile, attribution, units->pdata[i], 1, remainder);
        gap = fmax(gap, attribution ? attribution->period : UNKNOWN);
    }
    if (profile->clock == CLOCK_NPU)
        ((struct run_stream *)profile->run->streams->pdata[0])->sample_gap = gap;
    if (is_whole)
        complete_totals(profile, streams);
    return true;
}
