/* Isolated mode's data. */
#ifndef NPUPROF_ISOLATED_DATA_H
#define NPUPROF_ISOLATED_DATA_H

#include "internal.h"

struct segment_result {
    uint32_t stream; /* its index */
    struct npuprof_segment_record record;
    uint32_t counters[];
};

/* One for each stream. The first stream's is followed by the results of all, until a flush. */
struct isolated_stream {
    struct isolated_stream *first;
    uint32_t queued_bytes;
    /* In the first. The hooks count each segment as a job of this stream, which is never printed.
     */
    struct npuprof_stream *segment_stream;
    uint32_t index;
    bool segments_compared, whole_compared; /* by the self-test */
    struct npuprof_isolation_record record;
};

/* The least number of inferences that the stream still needs; negative once it repeats itself. */
static IN_LINE int sweeps_left(const struct npuprof *profiler, const struct isolated_stream *state)
{
    if (!state || state->record.status != NPUPROF_SPLIT_OK)
        return 0;
    return profiler->turn_count - (int)state->record.sweeps;
}

static IN_LINE uint32_t result_bytes(const struct npuprof *profiler)
{
    return (uint32_t)(sizeof(struct segment_result) + profiler->counters * sizeof(uint32_t));
}

static IN_LINE struct segment_result *result_at(struct isolated_stream *first, uint32_t offset)
{
    return offset_by(first, sizeof *first + offset);
}

#endif
