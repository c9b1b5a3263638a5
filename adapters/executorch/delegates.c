/* The work of each delegate.
 *
 * A region for every call of the back end would cost more than all else together. So a delegate's
 * calls are only summed, in the spare bytes of its stream, and become a region when the measurement
 * ends. Its jobs are those by which the stream's tallies exceed the copy taken then. */
#include "monitor.h"

#if NPUPROF_MONITOR
#include "../../firmware/src/internal.h"

NPUPROF_CHECK(calls, sizeof(struct npuprof_calls) == NPUPROF_SPARE_BYTES);

static struct npuprof_tally *booked_tally(const struct npuprof *profiler,
                                          struct npuprof_stream *stream, size_t offset)
{
    return offset_by(stream_spare(profiler, stream), NPUPROF_SPARE_BYTES + offset);
}

static void add_new_jobs(const struct npuprof *profiler, struct npuprof_tally *to,
                         struct npuprof_stream *stream, size_t offset)
{
    npuprof_add_tally(profiler, to, stream_tally(stream, offset), 1);
    npuprof_add_tally(profiler, to, booked_tally(profiler, stream, offset), -1);
}

void npuprof_add_calls(struct npuprof_calls *sum, const struct npuprof_calls *more)
{
    sum->count += more->count;
    sum->cycles += more->cycles;
    for (unsigned i = 0; i < 2; i++) {
        sum->copies[i].calls += more->copies[i].calls;
        sum->copies[i].bytes += more->copies[i].bytes;
        sum->copies[i].cycles += more->copies[i].cycles;
    }
}

/* With the clock rates unknown, the CPU is taken to be twice as fast, as the host takes it. */
static bool clock_may_have_wrapped(const struct npuprof_config *config, uint32_t npu_cycles)
{
    if (!config->cpu_hz || !config->npu_hz)
        return npu_cycles > INT32_MAX;
    return npu_cycles == UINT32_MAX ||
           (uint64_t)npu_cycles * config->cpu_hz >> 32 >= config->npu_hz;
}

static void add_stream(struct npuprof_work *work, const struct npuprof_npu *npu,
                       struct npuprof_stream *stream)
{
    const struct npuprof *profiler = &npu->profiler;
    struct npuprof_tally *tally = (void *)work->tally;
    uint32_t jobs_before = tally->jobs;

    npuprof_add_calls(&work->calls, stream_spare(profiler, stream));
    for (size_t turn = 0; turn < profiler->turn_count; turn++)
        add_new_jobs(profiler, tally, stream, turn * tally_bytes(profiler));
    if (tally->jobs == jobs_before)
        return;
    if (!work->npu) {
        work->npu = npu;
        work->has_counters = npuprof_adapter_counts_in_full(npu);
    }
    if (NPUPROF_NPUS > 1 &&
        (npu->product != work->npu->product ||
         profiler->turn->idle_counter != work->npu->profiler.turn->idle_counter))
        work->has_counters = false;
    work->clock_may_have_wrapped |= clock_may_have_wrapped(&profiler->config, stream->record.max);
}

bool npuprof_add_work(struct npuprof_work *work, uint32_t delegate)
{
    uint32_t seen = 0;

    FOR_EACH_NPU (npu) {
        FOR_EACH_STREAM (&npu->profiler, stream) {
            const struct npuprof_calls *calls = stream_spare(&npu->profiler, stream);
            bool is_one = calls->count && !(stream->record.flags & NPUPROF_STREAM_SHARED);

            if (delegate == NPUPROF_ALL_DELEGATES || (is_one && seen++ == delegate))
                add_stream(work, npu, stream);
        }
    }
    return seen > delegate;
}

/* No time passes between these two but what they are given. */
static void begin_region(struct npuprof *profiler, enum npuprof_kind kind, const char *name,
                         uint32_t index)
{
    npuprof_region_begin_at(profiler, kind, name, index, profiler->clock_seen);
}

static void end_region(struct npuprof *profiler, uint32_t entries, uint64_t cpu_cycles)
{
    if (!profiler->hidden_depth)
        profiler->open->cpu_cycles = cpu_cycles;
    npuprof_region_repeat(profiler, entries);
    npuprof_region_end_at(profiler, profiler->clock_seen);
}

static void book_copies(struct npuprof *profiler, const struct npuprof_calls *calls)
{
    for (unsigned i = 0; i < 2 && profiler->open; i++) {
        const struct npuprof_copies *copies = &calls->copies[i];
        uint64_t *figures = &profiler->open->record.figures[NPUPROF_REGION_INPUT_COPIES + 2 * i];

        figures[0] += copies->calls;
        figures[1] += copies->bytes;
        if (copies->cycles) {
            begin_region(profiler, NPUPROF_KIND_COPY,
                         i == NPUPROF_COPY_INPUT ? "inputs" : "outputs", NPUPROF_NO_INDEX);
            end_region(profiler, (uint32_t)calls->count, copies->cycles);
        }
    }
}

/* Where there is no room for its region, its jobs and copies count in the one around it. */
static void book_delegate(struct npuprof *profiler, struct npuprof_stream *stream, uint32_t index)
{
    struct npuprof_calls *calls = stream_spare(profiler, stream);
    uint32_t tallies_bytes = profiler->turn_count * tally_bytes(profiler);

    if (calls->count)
        begin_region(profiler, NPUPROF_KIND_DELEGATE,
                     stream->record.flags & NPUPROF_STREAM_SHARED ? "ethos-u, other delegates"
                                                                  : "ethos-u",
                     index);
    struct npuprof_region *region = profiler->open;

    for (uint32_t offset = 0; region && offset < tallies_bytes; offset += tally_bytes(profiler)) {
        struct npuprof_tally *tally = region_tally(region, offset);

        region->npu_cycles -= tally->npu_cycles;
        add_new_jobs(profiler, tally, stream, offset);
        region->npu_cycles += tally->npu_cycles;
        stream->record.owner = region->id;
    }
    npuprof_copy(booked_tally(profiler, stream, 0), stream_tally(stream, 0), tallies_bytes);
    book_copies(profiler, calls);
    if (calls->count)
        end_region(profiler, (uint32_t)calls->count, calls->cycles);
    npuprof_zero(calls, sizeof *calls);
}

static bool has_news(const struct npuprof *profiler, struct npuprof_stream *stream)
{
    const struct npuprof_calls *calls = stream_spare(profiler, stream);
    uint32_t jobs = 0;

    for (size_t turn = 0; turn < profiler->turn_count; turn++)
        jobs += stream_tally(stream, turn * tally_bytes(profiler))->jobs -
                booked_tally(profiler, stream, turn * tally_bytes(profiler))->jobs;
    return jobs || calls->count;
}

static void book_npu(struct npuprof *profiler, const struct npuprof_measurement *measurement)
{
    /* The program's own open regions have counted these jobs, so these must lie outside them. */
    struct npuprof_region *open = profiler->open, *latest = profiler->region;
    uint32_t model = 0, delegates = 0; /* a model is known by its first stream */

    while (model < profiler->stream_count && !has_news(profiler, stream_at(profiler, model)))
        model++;
    profiler->open = NULL;
    profiler->reserved_bytes = 0;
    if (measurement)
        begin_region(profiler, NPUPROF_KIND_INFERENCE, "inference",
                     model < profiler->stream_count ? model : NPUPROF_NO_INDEX);
    FOR_EACH_STREAM (profiler, stream) {
        if (has_news(profiler, stream))
            book_delegate(profiler, stream, delegates++);
    }
    if (measurement)
        end_region(profiler, measurement->inferences, measurement->cpu_cycles);
    profiler->open = open;
    if (open)
        profiler->region = latest;
}

void npuprof_reserve_regions(void)
{
    FOR_EACH_NPU (npu) {
        struct npuprof *profiler = &npu->profiler;

        if (!profiler->stream_count)
            profiler->reserved_bytes = 2 * ((uint32_t)sizeof(struct npuprof_region) +
                                            profiler->turn_count * tally_bytes(profiler));
    }
}

void npuprof_book_work(const struct npuprof_measurement *measurement)
{
    FOR_EACH_NPU (npu) {
        if (!npu->profiler.step_line)
            book_npu(&npu->profiler, measurement);
    }
}

#endif
