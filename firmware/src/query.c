/* What a program may ask of its context. */
#include "internal.h"
#include "isolated.h"
#include "sampler.h"

int npuprof_pending(const struct npuprof *profiler)
{
    const struct npuprof_mode *mode = profiler->config.mode;
    int pending = 0;

    FOR_EACH_STREAM (profiler, stream) {
        bool had_every_turn = stream->record.flags & STREAM_HAD_EVERY_TURN;
        int turns_left = had_every_turn ? 0 : profiler->turn_count - stream->record.turn;

        if (profiler->turn_count > 1 && turns_left > pending)
            pending = turns_left;
        if (mode) {
            int needed = mode->number == NPUPROF_MODE_NUMBER_ISOLATED
                             ? sweeps_left(profiler, *stream_data(stream))
                             : parts_left(*stream_data(stream), profiler->turn_count);

            if (needed > pending)
                pending = needed;
        }
    }
    return pending;
}

int npuprof_read_job(const struct npuprof *profiler, struct npuprof_totals *totals)
{
    const struct npuprof_job *job = &profiler->job;

    NPUPROF_ASSERT(totals);
    if (!job->valid)
        return NPUPROF_ERROR_NONE;
    totals->npu_cycles = (uint64_t)job->npu_cycles_high << 32 | profiler->reading.npu_cycles;
    totals->cpu_cycles = profiler->job_cpu_cycles;
    totals->jobs = 1;
    totals->overflowed = job->overflowed;
    totals->event_count = profiler->turn->count;
    for (uint32_t i = 0; i < NPUPROF_MAX_COUNTERS; i++) {
        bool chosen = i < profiler->turn->count;

        totals->counters[i] = chosen ? profiler->reading.counters[i] : 0;
        totals->events[i] = chosen ? profiler->turn->events[i] : 0;
    }
    totals->has_idle = profiler->turn->idle_counter != NPUPROF_NO_IDLE_COUNTER;
    totals->idle_cycles =
        totals->has_idle ? profiler->reading.counters[profiler->turn->idle_counter] : 0;
    return (int)(profiler->turn - first_turn(profiler));
}
