/* The two job hooks. Every instruction on their short path is paid by each job, and counted by
 * `make bench`; hence the unrolling, and one test for all the rare cases. */
#include "internal.h"

/* A job is unlike the stream's others if its time lies beyond theirs by one part in this many. */
#define LIKENESS 32

OUT_OF_LINE uint32_t npuprof_cpu_clock(const struct npuprof *profiler)
{
    return cpu_clock(profiler);
}

void npuprof_abandon_job(struct npuprof *profiler)
{
    if (!profiler->held.by.running)
        return;
    profiler->held.by.running = 0;
    profiler->stats[NPUPROF_STAT_UNFINISHED_JOBS]++;
    if (profiler->hooks)
        profiler->hooks->end(profiler);
}

/* For a job that is not simply the next. Returns its stream, or NULL if it is not measured. */
static OUT_OF_LINE struct npuprof_stream *admit(struct npuprof *profiler, const void *payload,
                                                uint32_t payload_bytes)
{
    if (profiler->held.by.claimed || profiler->held.by.skipping) {
        if (!profiler->held.by.stopped)
            profiler->stats[NPUPROF_STAT_MISSED_JOBS]++;
        return NULL;
    }
    npuprof_abandon_job(profiler);
    if (profiler->held.by.stopped && !profiler->open)
        return NULL;
    struct npuprof_stream *stream = npuprof_find_stream(profiler, payload, payload_bytes);

    npuprof_follow(profiler, stream);
    if (profiler->special & SPECIAL_TIME_HOOKS)
        profiler->stats[NPUPROF_STAT_HOOK_CYCLES] = npuprof_cpu_clock(profiler);
    return stream;
}

static IN_LINE void begin_special(struct npuprof *profiler)
{
    if (profiler->hooks)
        profiler->hooks->begin(profiler);
    for (uint32_t i = COMMON_COUNTERS; i < profiler->counters; i++)
        profiler->pmu[PMU_EVENTS + i] = profiler->turn->events[i];
}

static IN_LINE void start_pmu(struct npuprof *profiler)
{
    volatile uint32_t *pmu = profiler->pmu;

    /* Other writes may be ignored until the PMU is on. */
    pmu[PMU_CONTROL] = PMU_CONTROL_ON;
    if (profiler->special)
        begin_special(profiler);

    const struct npuprof_turn *turn = profiler->turn;
    uint32_t enabled = profiler->enabled;
    pmu[PMU_EVENTS + 0] = turn->events[0];
    pmu[PMU_EVENTS + 1] = turn->events[1];
    pmu[PMU_EVENTS + 2] = turn->events[2];
    pmu[PMU_EVENTS + 3] = turn->events[3];
    pmu[PMU_CHANNEL] = turn->channel;
    pmu[PMU_CYCLES_CONFIG] = turn->cycles_config;
    pmu[PMU_ENABLE] = enabled;
    /* One write zeroes every counter at once, so that cycles less idle is exact. */
    pmu[PMU_CONTROL] = PMU_CONTROL_ON_AND_ZERO;
    pmu[PMU_CLEAR_OVERFLOWS] = enabled;
}

static IN_LINE bool is_at(const struct npuprof_stream *stream, const void *payload, size_t bytes)
{
    return stream->payload == payload && stream->fingerprint == fingerprint_of(payload, bytes);
}

void npuprof_job_begin(struct npuprof *profiler, const void *payload, size_t payload_bytes)
{
    enter_call(profiler);
    bool is_held = profiler->held.any; /* first: its holder may be moving the streams */
    COMPILER_BARRIER();
    struct npuprof_stream *last = profiler->stream;
    if (last) {
        /* Streams run in the same order each time, so the next is nearly always the one. */
        struct npuprof_stream *stream = stream_at(profiler, last->next);

        if (!is_held && is_at(stream, payload, payload_bytes))
            last->flags |= NPUPROF_STREAM_FOLLOWED;
        else
            stream = admit(profiler, payload, (uint32_t)payload_bytes);
        if (stream) {
            profiler->stream = stream;
            profiler->held.by.running = 1;
            start_pmu(profiler);
            profiler->job_cpu_cycles = cpu_clock(profiler);
        }
    }
    profiler->job.valid = profiler->job.overflowed = 0;
    profiler->job.npu_cycles_high = 0;
    leave_call(profiler);
}

/* A job counts in its stream's tally, and then in that of each open region. */
struct tallies {
    struct npuprof_tally *tally;
    struct npuprof_region *next;
};

static IN_LINE struct tallies first_tally(const struct npuprof *profiler)
{
    return (struct tallies){stream_tally(profiler->stream, profiler->tally_offset), profiler->open};
}

static IN_LINE bool next_tally(const struct npuprof *profiler, struct tallies *at, uint64_t cycles)
{
    if (!at->next)
        return false;
    at->next->entry[ENTRY_NPU_CYCLES] += cycles;
    at->tally = offset_by(at->next + 1, profiler->tally_offset & at->next->turn_mask);
    at->next = at->next->parent;
    return true;
}

static IN_LINE bool is_like_the_others(const struct npuprof_stream *stream, uint32_t cycles)
{
    uint32_t margin = cycles / LIKENESS;

    return cycles - margin <= stream->max && ~cycles - margin <= stream->inverted_min;
}

/* The hooks time themselves on a job that began with a hash. */
static IN_LINE bool was_hashed(const struct npuprof *profiler)
{
    return profiler->special & SPECIAL_TIME_HOOKS;
}

/* Whether the job was of another model, which the fingerprint took for the current stream. */
static IN_LINE bool was_mistaken(struct npuprof *profiler, uint32_t cycles)
{
    /* The first after a flush has only the least time to be like. */
    bool is_like_the_least = cycles - ~profiler->stream->inverted_min <= cycles / LIKENESS;

    return !was_hashed(profiler) && !is_like_the_least &&
           npuprof_is_overwritten(profiler, profiler->stream);
}

/* For a job that failed, took no time, overflowed a counter, ran for 2^32 cycles or is unlike the
 * stream's others. Returns whether it counts. */
static IN_LINE bool accept_unusual(struct npuprof *profiler, bool succeeded, uint32_t total,
                                   uint32_t idle)
{
    struct npuprof_tally *tally = stream_tally(profiler->stream, profiler->tally_offset);
    volatile uint32_t *pmu = profiler->pmu;
    uint32_t overflows = pmu[PMU_OVERFLOWS];
    uint64_t cycles = ((uint64_t)pmu[PMU_CYCLES_HIGH] << 32 | total) - idle;

    profiler->special |= SPECIAL_UNUSUAL;
    if (!succeeded) {
        if (!++tally->failed_jobs)
            tally->failed_jobs--;
        return false;
    }
    if ((int64_t)cycles <= 0 || overflows & PMU_CYCLES_BIT ||
        overflows >> profiler->turn->idle_counter & 1) {
        profiler->stats[NPUPROF_STAT_UNTIMED_JOBS]++;
        return false;
    }
    if (was_mistaken(profiler, total - idle)) {
        profiler->stats[NPUPROF_STAT_MISSED_JOBS]++;
        return false;
    }
    profiler->job.npu_cycles_high = (uint16_t)(cycles >> 32);
    profiler->job.overflowed = (uint8_t)overflows;
    if (cycles >> 32)
        profiler->stream->max = UINT32_MAX;
    return true;
}

static IN_LINE void count_job(struct npuprof *profiler, struct npuprof_stream *stream,
                              const volatile uint32_t *pmu, uint32_t cycles, uint32_t cpu_cycles)
{
    profiler->job.valid = 1;
    profiler->reading.npu_cycles = cycles;
    uint32_t inverted_min = stream->inverted_min, max = stream->max;
    if (~cycles > inverted_min)
        stream->inverted_min = ~cycles;
    if (cycles > max)
        stream->max = cycles;

    uint32_t count0 = pmu[PMU_COUNTS + 0], count1 = pmu[PMU_COUNTS + 1];
    uint32_t count2 = pmu[PMU_COUNTS + 2], count3 = pmu[PMU_COUNTS + 3];
    profiler->reading.counters[0] = count0;
    profiler->reading.counters[1] = count1;
    profiler->reading.counters[2] = count2;
    profiler->reading.counters[3] = count3;
    uint64_t all_cycles = (uint64_t)profiler->job.npu_cycles_high << 32 | cycles;
    struct tallies at = first_tally(profiler);
    do {
        struct npuprof_tally *tally = at.tally;

        tally->jobs++;
        tally->sums[SUM_NPU_CYCLES] += all_cycles;
        tally->sums[SUM_CPU_CYCLES] += cpu_cycles;
        tally->sums[SUM_COUNTERS + 0] += count0;
        tally->sums[SUM_COUNTERS + 1] += count1;
        tally->sums[SUM_COUNTERS + 2] += count2;
        tally->sums[SUM_COUNTERS + 3] += count3;
    } while (next_tally(profiler, &at, all_cycles));
}

/* What count_job leaves out: a U85's further counters, and overflows. */
static IN_LINE void count_rest(struct npuprof *profiler)
{
    struct tallies at = first_tally(profiler);

    do {
        at.tally->overflowed |= profiler->job.overflowed;
        for (uint32_t i = COMMON_COUNTERS; i < profiler->counters; i++)
            at.tally->sums[SUM_COUNTERS + i] += profiler->reading.counters[i] =
                profiler->pmu[PMU_COUNTS + i];
    } while (next_tally(profiler, &at, 0));
}

static IN_LINE void end_special(struct npuprof *profiler)
{
    if (profiler->job.valid)
        count_rest(profiler);
    if (profiler->hooks)
        profiler->hooks->end(profiler);
    if (profiler->special & SPECIAL_TIME_HOOKS) {
        uint32_t *timed = &profiler->stats[NPUPROF_STAT_HOOK_CYCLES];

        *timed = npuprof_cpu_clock(profiler) - *timed - profiler->job_cpu_cycles;
    }
    if (!profiler->stream->arena)
        npuprof_see_arena(profiler);
    profiler->special &= SPECIAL_ALWAYS;
}

void npuprof_job_end(struct npuprof *profiler, bool succeeded)
{
    enter_call(profiler);
    if (profiler->held.by.running) {
        volatile uint32_t *pmu = profiler->pmu;

        /* Stopped together, the counters agree with one another and cannot tear. */
        pmu[PMU_DISABLE] = profiler->enabled;
        uint32_t now = cpu_clock(profiler);
        uint32_t cpu_cycles = profiler->job_cpu_cycles = now - profiler->job_cpu_cycles;
        see_clock(profiler, now);
        uint32_t total = pmu[PMU_CYCLES], idle = *profiler->idle;
        struct npuprof_stream *stream = profiler->stream;

        if ((succeeded && total > idle && !(pmu[PMU_CYCLES_HIGH] | pmu[PMU_OVERFLOWS]) &&
             (is_like_the_others(stream, total - idle) || was_hashed(profiler))) ||
            accept_unusual(profiler, succeeded, total, idle))
            count_job(profiler, stream, pmu, total - idle, cpu_cycles);
        if (profiler->special)
            end_special(profiler);
    }
    profiler->held.by.running = 0;
    leave_call(profiler);
}
