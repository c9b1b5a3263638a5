/* Isolated mode. A sweep measures every segment of a stream with one turn's events, over as many
 * inferences as the room for results demands. Then the stream runs whole once, and only such runs
 * reach the totals. */
#include "isolated.h"

#include "../../format/stream.h"
#include "npuprof_isolated.h"
#include "split.h"

#define PAYLOAD_ALIGNMENT 16u
#define SPLITTER_BYTES ((sizeof(struct npuprof_splitter) + 15) / 16 * 16)
/* What a workspace needs beside its longest segment. */
#define WORKSPACE_HEAD (SPLITTER_BYTES + PAYLOAD_ALIGNMENT)
/* So that a segment's length in words fits the low 16 bits of its header's field. */
#define WORKSPACE_LIMIT 0x40000u
#define LONGEST_RESULT_BYTES ALIGNED(4 * (1 + NPUPROF_SEGMENT_COUNTERS + NPUPROF_MAX_COUNTERS))

#define FIGURE(state, name) ((state)->figures[NPUPROF_ISOLATION_##name])

static void *attach(struct npuprof *profiler, const struct npuprof_stream *stream)
{
    struct isolated_stream *first = *stream_data((void *)profiler->streams);
    /* Half of what is free, so that streams and regions yet to come have some. */
    uint32_t room = (uint32_t)(profiler->heap - profiler->streams_end) / 16 * 8;
    size_t head = ALIGNED(sizeof *first), before_decoy = head + room + LONGEST_RESULT_BYTES;
    size_t only_in_first = before_decoy - head + profiler->stream_bytes;
    struct isolated_stream *state = npuprof_allocate(profiler, head + !first * only_in_first);

    (void)stream;
    if (!state)
        return NULL;
    if (!first) {
        first = state;
        FIGURE(first, ROOM) = room;
        first->decoy = offset_by(first, before_decoy);
    }
    state->first = first;
    state->index = profiler->stream_count - 1;
    return state;
}

static void pass(struct npuprof *profiler)
{
    (void)profiler;
}

static void flush(struct npuprof_line *line, void *data)
{
    struct isolated_stream *state = data;
    enum npuprof_record type = NPUPROF_RECORD_ISOLATION;
    const uint32_t *word = state->figures;
    uint32_t fields = NPUPROF_ISOLATION_FIGURES;

    /* The results follow the figures. */
    for (;;) {
        npuprof_print(line, type, word, fields);
        word += fields;
        if (!state->queued_bytes)
            break;
        state->queued_bytes -= result_words(line->profiler) * sizeof *word;
        type = NPUPROF_RECORD_SEGMENT;
        fields = result_words(line->profiler) - 1;
        set_subject(line, *word++);
    }
    FIGURE(state, SPLIT_RUNS) = 0;
}

const struct npuprof_mode npuprof_mode_isolated = {
    NPUPROF_MODE_NUMBER_ISOLATED, attach, pass, pass, flush,
};

static OUT_OF_LINE void start_splitter(const struct npuprof_isolation *isolation)
{
    struct npuprof_splitter *splitter = (void *)isolation->workspace;
    const struct npuprof_stream *stream = isolation->profiler->stream;

    npuprof_zero(splitter, sizeof *splitter);
    splitter->is_u85 = product_of(isolation->profiler) / NPUPROF_PRODUCT_U85 & 1;
    splitter->keep_overlap = (uint8_t)isolation->cut;
    splitter->payload = stream->payload;
    splitter->header =
        (uint32_t)(npuprof_payload_stream(stream, &splitter->stop) - splitter->payload);
    splitter->stop--;
}

/* Cuts the whole stream without running it, since a refusal half way would be too late. */
static enum npuprof_split plan(const struct npuprof_isolation *isolation,
                               const struct npuprof_stream *stream, struct isolated_stream *state)
{
    struct npuprof_splitter *splitter = (void *)isolation->workspace;

    FIGURE(state, CUT) = isolation->cut;
    if (isolation->workspace_bytes - WORKSPACE_HEAD >= WORKSPACE_LIMIT)
        return NPUPROF_SPLIT_WORKSPACE;
    start_splitter(isolation);
    if ((splitter->header + splitter->stop + 1) * sizeof(uint32_t) != stream->payload_bytes)
        return NPUPROF_SPLIT_PAYLOAD;
    if (splitter->payload[0] == NPUPROF_COP2 &&
        splitter->payload[NPUPROF_COP2_FIRST_ENTRY] != NPUPROF_ENTRY_TYPE_STREAM)
        return NPUPROF_SPLIT_PAYLOAD;
    do {
        enum npuprof_split status = npuprof_split_next(splitter);
        uint32_t bytes = (uint32_t)(WORKSPACE_HEAD + splitter->length * sizeof(uint32_t));

        if (status != NPUPROF_SPLIT_OK)
            return status;
        FIGURE(state, SEGMENTS)++;
        if (bytes > FIGURE(state, WORKSPACE_BYTES))
            FIGURE(state, WORKSPACE_BYTES) = bytes;
    } while (splitter->start != splitter->stop);
    return FIGURE(state, WORKSPACE_BYTES) > isolation->workspace_bytes ? NPUPROF_SPLIT_WORKSPACE
                                                                       : NPUPROF_SPLIT_OK;
}

/* Makes the payload's stream the current one. Returns its state if it can be split, or NULL. */
static struct isolated_stream *prepare(const struct npuprof_isolation *isolation,
                                       const void *payload, size_t payload_bytes)
{
    struct npuprof *profiler = isolation->profiler;

    if (profiler->config.mode != NPUPROF_ISOLATED || !profiler->pmu || profiler->held.any)
        return NULL;
    struct npuprof_stream *stream = npuprof_find_stream(profiler, payload, (uint32_t)payload_bytes);
    struct isolated_stream *state = *stream_data(stream);

    /* A plan holds only for the bytes that it was made from. */
    npuprof_check_stream(profiler, stream);
    profiler->stream = stream;
    if (!state || !stream->payload)
        return NULL;
    if (FIGURE(state, STATUS) == NPUPROF_SPLIT_BYPASSED)
        FIGURE(state, STATUS) = plan(isolation, stream, state);
    return FIGURE(state, STATUS) == NPUPROF_SPLIT_OK ? state : NULL;
}

static void queue_result(const struct npuprof *profiler, struct isolated_stream *state,
                         const struct npuprof_splitter *splitter, uint32_t turn)
{
    const struct npuprof_job *job = &profiler->job;
    uint32_t *result = offset_by(state->first->results, state->first->queued_bytes);

    state->first->queued_bytes += result_words(profiler) * sizeof *result;
    FIGURE(state, MEASURED)++;
    *result++ = state->index;
    result[NPUPROF_SEGMENT_START] = splitter->start;
    result[NPUPROF_SEGMENT_END] = splitter->end;
    result[NPUPROF_SEGMENT_DETAILS] = turn | splitter->reloaded_slots << NPUPROF_RELOADED_SHIFT |
                                      (uint32_t)job->overflowed << NPUPROF_OVERFLOWED_SHIFT;
    npuprof_copy(&result[NPUPROF_SEGMENT_CYCLES], &profiler->reading,
                 (1 + (size_t)profiler->counters) * sizeof *result);
    if (job->valid <= job->npu_cycles_high)
        result[NPUPROF_SEGMENT_CYCLES] = 0;
}

static bool has_room(const struct isolated_stream *state)
{
    return state->first->queued_bytes <= FIGURE(state->first, ROOM);
}

static int run_segments(struct npuprof *profiler, const struct npuprof_isolation *isolation,
                        struct isolated_stream *state, npuprof_run_payload *run, void *context)
{
    struct npuprof_splitter *splitter = (void *)isolation->workspace;
    struct npuprof_stream *stream = profiler->stream, *decoy = state->first->decoy;
    struct npuprof_region *open = profiler->open;
    uint8_t *streams = profiler->streams, *streams_end = profiler->streams_end;
    int error;

    start_splitter(isolation);
    /* Placed as the payload is, its commands are aligned if the payload's are. */
    decoy->payload = splitter->segment =
        offset_by(splitter, SPLITTER_BYTES + ((uintptr_t)stream->payload - (uintptr_t)splitter) %
                                                 PAYLOAD_ALIGNMENT);

    /* To the hooks, the run now has one stream and no regions. */
    profiler->open = NULL;
    profiler->stream = decoy;
    decoy->flags = NPUPROF_STREAM_SHARED; /* by the segments, so it has no hash to check */
    profiler->streams = (uint8_t *)decoy;
    profiler->streams_end = profiler->streams + profiler->stream_bytes;
    for (uint32_t index = 0;; index++) {
        uint32_t turn = FIGURE(state, SWEEPS) % profiler->turn_count;

        profiler->job.valid = 0;
        if (index == FIGURE(state, SEGMENTS)) {
            FIGURE(state, SPLIT_RUNS)++;
            error = 0;
            break;
        }
        npuprof_split_next(splitter);
        decoy->turn = (uint8_t)turn;
        decoy->payload_bytes = splitter->length * sizeof(uint32_t);
        decoy->fingerprint = fingerprint_of(decoy->payload, decoy->payload_bytes);
        error = run(context, decoy->payload, decoy->payload_bytes);
        if (error) {
            stream_tally(stream, 0)->failed_jobs++;
            break;
        }
        if (index == FIGURE(state, MEASURED) && has_room(state))
            queue_result(profiler, state, splitter, turn);
    }
    profiler->streams = streams;
    profiler->streams_end = streams_end;
    profiler->stream = stream;
    profiler->open = open;
    return error;
}

int npuprof_invoke(const struct npuprof_isolation *isolation, const void *payload,
                   size_t payload_bytes, npuprof_run_payload *run, void *context)
{
    struct npuprof *profiler = isolation->profiler;
    uint16_t depth = profiler->hidden_depth;
    int error;

    profiler->hidden_depth = depth + 1; /* no other thread can claim the context now */
    COMPILER_BARRIER();
    struct isolated_stream *state = prepare(isolation, payload, payload_bytes);

    /* A stream repeats itself only when no other is waiting for the room. */
    if (state && FIGURE(state, MEASURED) < FIGURE(state, SEGMENTS) && has_room(state) &&
        (FIGURE(state, SWEEPS) < profiler->turn_count || !npuprof_pending(profiler))) {
        error = run_segments(profiler, isolation, state, run, context);
    } else {
        error = run(context, payload, payload_bytes);
        /* Again, for a context that this job has bound: the wrapper was not bypassed. */
        state = prepare(isolation, payload, payload_bytes);
        if (state && !error && FIGURE(state, MEASURED) == FIGURE(state, SEGMENTS)) {
            FIGURE(state, MEASURED) = 0;
            FIGURE(state, SWEEPS)++;
        }
    }
    COMPILER_BARRIER();
    profiler->hidden_depth = depth;
    return error;
}
