/* Tells command streams apart, and notes their order.
 *
 * Each job is known by its payload's address, size and fingerprint. The whole stream is hashed at
 * first sight, after a job whose time is unlike the stream's others, and at a flush. */
#include "internal.h"

#include "../../format/stream.h"

/* In an ExecuTorch blob, the weights start this far after the commands, padding aside. */
#define BLOB_HEADER_BYTES 32u
#define BLOB_ALIGNMENT 16u
#define BLOB_WEIGHTS_NAME "weight_data"

OUT_OF_LINE uint32_t npuprof_hash(const void *words, uint32_t count)
{
    return npuprof_stream_hash(words, count);
}

static OUT_OF_LINE uint32_t hash_of(const void *payload, uint32_t payload_bytes)
{
    uint32_t count;
    const uint32_t *commands = npuprof_payload_commands(payload, payload_bytes, &count);

    return npuprof_hash(commands, count);
}

/* Returns the stream for a payload at a new address. */
static IN_LINE struct npuprof_stream *learn_stream(struct npuprof *profiler, const void *payload,
                                                   uint32_t payload_bytes)
{
    struct npuprof_stream *last = (void *)(profiler->streams_end - profiler->stream_bytes);

    if (last->record.flags & NPUPROF_STREAM_SHARED)
        return last;
    uint32_t hash = hash_of(payload, payload_bytes);
    FOR_EACH_STREAM (profiler, stream) {
        if (!stream->payload && stream->record.hash == hash &&
            !(stream->record.flags & NPUPROF_STREAM_CHANGED)) {
            stream->payload = payload;
            stream->record.payload_bytes = payload_bytes;
            return stream;
        }
    }
    if (last->record.payload_bytes) {
        /* Sharing the last record costs its identity, but keeps the run's totals exact. */
        if (!npuprof_has_room(profiler, profiler->stream_bytes)) {
            last->record.flags |= NPUPROF_STREAM_SHARED;
            if (profiler->config.mode)
                *stream_data(last) = NULL;
            return last;
        }
        last = (void *)profiler->streams_end;
        profiler->streams_end += profiler->stream_bytes;
        npuprof_zero(last, profiler->stream_bytes);
    }
    profiler->stream_count++;
    last->payload = payload;
    last->record.payload_bytes = payload_bytes;
    last->record.hash = hash;
    if (profiler->open)
        last->record.owner = profiler->open->id;
    if (profiler->config.mode)
        *stream_data(last) = profiler->config.mode->attach(profiler, last);
    return last;
}

struct npuprof_stream *npuprof_find_stream(struct npuprof *profiler, const void *payload,
                                           uint32_t payload_bytes)
{
    uint32_t fingerprint = fingerprint_of(payload, payload_bytes);
    const struct npuprof_stream *displaced = NULL;

    FOR_EACH_STREAM (profiler, stream) {
        if (stream->payload != payload)
            continue;
        if (stream->fingerprint == fingerprint)
            return stream;
        stream->payload = NULL;
        displaced = stream;
    }
    uint32_t started = npuprof_cpu_clock(profiler);
    if (profiler->stream_count == 0)
        npuprof_compare_clocks(profiler);
    struct npuprof_stream *stream = learn_stream(profiler, payload, payload_bytes);

    if (displaced && displaced != stream) {
        npuprof_model_changed(profiler);
        stream->payload = payload;
    }
    /* A fingerprint that never matches sends the next job this way too. */
    stream->fingerprint = profiler->hashes_each_job ? ~fingerprint : fingerprint;
    npuprof_leave_out(profiler, started);
    profiler->special |= SPECIAL_HASHED;
    return stream;
}

bool npuprof_is_overwritten(struct npuprof *profiler, struct npuprof_stream *stream)
{
    if (!stream->payload || stream->record.flags & NPUPROF_STREAM_SHARED ||
        hash_of(stream->payload, stream->record.payload_bytes) == stream->record.hash)
        return false;
    profiler->hashes_each_job = true;
    stream->payload = NULL;
    return true;
}

void npuprof_check_stream(struct npuprof *profiler, struct npuprof_stream *stream)
{
    if (stream->payload &&
        stream->fingerprint == fingerprint_of(stream->payload, stream->record.payload_bytes) &&
        npuprof_is_overwritten(profiler, stream))
        stream->record.flags |= NPUPROF_STREAM_CHANGED;
}

void npuprof_follow(struct npuprof *profiler, const struct npuprof_stream *stream)
{
    struct npuprof_stream *last = profiler->stream;
    uint16_t index = (uint16_t)((uint32_t)((const uint8_t *)stream - profiler->streams) /
                                profiler->stream_bytes);

    /* What comes after a lost job says nothing of the order: the inference may be given up. */
    if (!profiler->job.valid)
        return;
    if (last->record.flags & NPUPROF_STREAM_FOLLOWED && last->record.next != index) {
        if (!last->record.max) /* a flush came between, and jobs may have passed unseen */
            return;
        last->record.flags |= NPUPROF_STREAM_FORKS;
        stream_at(profiler, last->record.next)->record.flags |= NPUPROF_STREAM_AFTER_FORK;
    }
    last->record.flags |= NPUPROF_STREAM_FOLLOWED;
    last->record.next = index;
}

/* Whether the payload is a block of an ExecuTorch blob, given the bytes from it to the weights. */
static bool is_in_blob(const struct npuprof_stream *stream, uint32_t gap)
{
    const uint8_t *payload = stream->payload;
    uint32_t padding = gap - BLOB_HEADER_BYTES;

    return payload && padding < BLOB_ALIGNMENT &&
           payload[stream->record.payload_bytes + padding] == BLOB_WEIGHTS_NAME[0];
}

void npuprof_see_arena(struct npuprof *profiler)
{
    const volatile uint32_t *registers = profiler->config.registers;
    uint32_t gap = registers[REG_WEIGHTS_BASE] - registers[REG_QBASE] - registers[REG_QSIZE];
    uint32_t arena = registers[REG_ARENA_BASE];

    /* ExecuTorch may give each stream of one model an arena of its own. */
    if (!is_in_blob(profiler->stream, gap))
        profiler->stream->record.arena = (uint16_t)(arena ^ arena >> 16);
}

void npuprof_model_changed(struct npuprof *profiler)
{
    FOR_EACH_STREAM (profiler, stream) {
        stream->payload = NULL;
    }
    /* Whatever runs next is not of the same inference. */
    if (profiler->job.valid)
        profiler->stream->record.flags |= NPUPROF_STREAM_FORKS;
}
