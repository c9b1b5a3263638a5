/* Tells command streams apart, and notes their order.
 *
 * Each job is known by its payload's address, size and fingerprint. The whole stream is hashed at
 * first sight, after a job whose time is unlike the stream's others, and at a flush. */
#include "internal.h"

#include "../../format/stream.h"

/* In an ExecuTorch blob, the weights start this far after the commands, padding aside. */
#define BLOB_HEADER_BYTES 32u
#define BLOB_ALIGNMENT 16u

static const uint32_t *find_in_cop1(const uint32_t *words, uint32_t length, uint32_t *count)
{
    for (uint32_t at = 1; at < length; at++) {
        uint32_t action = words[at] & 0xff;

        if (action == NPUPROF_ACTION_STREAM && npuprof_action_words(words[at]) < length - at) {
            *count = npuprof_action_words(words[at]);
            return &words[at + 1];
        }
        if (action == NPUPROF_ACTION_CONFIG)
            at += 2;
    }
    return words;
}

static const uint32_t *find_in_cop2(const uint32_t *words, uint32_t length, uint32_t *count)
{
    for (uint32_t at = NPUPROF_COP2_FIRST_ENTRY; at + NPUPROF_ENTRY_BODY < length;) {
        uint32_t body = at + NPUPROF_ENTRY_BODY;
        uint32_t commands = body + 1 + words[body] / 4;
        uint32_t end = body + words[at + NPUPROF_ENTRY_BYTES] / 4;

        if (words[at] == NPUPROF_ENTRY_TYPE_STREAM && commands <= end && end <= length) {
            *count = end - commands;
            return &words[commands];
        }
        at = end;
    }
    return words;
}

const uint32_t *npuprof_payload_stream(const struct npuprof_stream *stream, uint32_t *count)
{
    const uint32_t *words = stream->payload;
    uint32_t length = stream->payload_bytes / 4;

    *count = 0;
    if (length && words[0] == NPUPROF_COP2)
        return find_in_cop2(words, length, count);
    return find_in_cop1(words, length, count);
}

OUT_OF_LINE uint32_t npuprof_hash(const void *words, uint32_t count)
{
    return npuprof_stream_hash(words, count);
}

static OUT_OF_LINE uint32_t hash_of(const struct npuprof_stream *stream)
{
    uint32_t count;
    const uint32_t *words = npuprof_payload_stream(stream, &count);

    return npuprof_hash(words, count);
}

/* Returns the record for a payload at a new address. `wanted` has only that address and size. */
static IN_LINE struct npuprof_stream *learn_stream(struct npuprof *profiler,
                                                   const struct npuprof_stream *wanted)
{
    struct npuprof_stream *last = (void *)(profiler->streams_end - profiler->stream_bytes);

    if (last->flags & NPUPROF_STREAM_SHARED)
        return last;
    uint32_t hash = hash_of(wanted);
    FOR_EACH_STREAM (profiler, stream) {
        if (!stream->payload && stream->hash == hash && !(stream->flags & NPUPROF_STREAM_CHANGED)) {
            stream->payload = wanted->payload;
            stream->payload_bytes = wanted->payload_bytes;
            return stream;
        }
    }
    if (last->payload_bytes) {
        /* Sharing the last record costs its identity, but keeps the run's totals exact. */
        if (!npuprof_has_room(profiler, profiler->stream_bytes)) {
            last->flags |= NPUPROF_STREAM_SHARED;
            if (profiler->config.mode)
                *stream_data(last) = NULL;
            return last;
        }
        last = (void *)profiler->streams_end;
        profiler->streams_end += profiler->stream_bytes;
        npuprof_zero(last, profiler->stream_bytes);
    }
    profiler->stream_count++;
    last->payload = wanted->payload;
    last->payload_bytes = wanted->payload_bytes;
    last->hash = hash;
    if (profiler->open)
        last->owner = profiler->open->id;
    if (profiler->config.mode)
        *stream_data(last) = profiler->config.mode->attach(profiler, last);
    return last;
}

struct npuprof_stream *npuprof_find_stream(struct npuprof *profiler, const void *payload,
                                           uint32_t payload_bytes)
{
    uint32_t fingerprint = fingerprint_of(payload, payload_bytes);

    FOR_EACH_STREAM (profiler, stream) {
        if (stream->payload != payload)
            continue;
        if (stream->fingerprint == fingerprint)
            return stream;
        stream->payload = NULL; /* another model has been loaded over it */
    }
    struct npuprof_stream wanted;

    wanted.payload = payload;
    wanted.payload_bytes = payload_bytes;
    uint32_t started = npuprof_cpu_clock(profiler);
    struct npuprof_stream *stream = learn_stream(profiler, &wanted);

    /* A fingerprint that never matches sends the next job this way too. */
    stream->fingerprint = profiler->hashes_each_job ? ~fingerprint : fingerprint;
    /* The time that hashing took is no part of the program's. */
    profiler->clock_seen += npuprof_cpu_clock(profiler) - started;
    /* This job is already slow, so it is the one on which the hooks time themselves. */
    profiler->special |= SPECIAL_TIME_HOOKS;
    return stream;
}

bool npuprof_is_overwritten(struct npuprof *profiler, struct npuprof_stream *stream)
{
    if (!stream->payload || stream->flags & NPUPROF_STREAM_SHARED ||
        hash_of(stream) == stream->hash)
        return false;
    profiler->hashes_each_job = true;
    stream->payload = NULL;
    return true;
}

void npuprof_check_stream(struct npuprof *profiler, struct npuprof_stream *stream)
{
    if (stream->payload &&
        stream->fingerprint == fingerprint_of(stream->payload, stream->payload_bytes) &&
        npuprof_is_overwritten(profiler, stream))
        stream->flags |= NPUPROF_STREAM_CHANGED;
}

void npuprof_follow(struct npuprof *profiler, const struct npuprof_stream *stream)
{
    struct npuprof_stream *last = profiler->stream;
    uint16_t index = (uint16_t)((uint32_t)((const uint8_t *)stream - profiler->streams) /
                                profiler->stream_bytes);

    /* What comes after a lost job says nothing of the order: the inference may be given up. */
    if (!profiler->job.valid)
        return;
    if (last->flags & NPUPROF_STREAM_FOLLOWED && last->next != index) {
        if (!last->max) /* a flush came between, and jobs may have passed unseen */
            return;
        last->flags |= NPUPROF_STREAM_FORKS;
        stream_at(profiler, last->next)->flags |= NPUPROF_STREAM_AFTER_FORK;
    }
    last->flags |= NPUPROF_STREAM_FOLLOWED;
    last->next = index;
}

void npuprof_see_arena(struct npuprof *profiler)
{
    const volatile uint32_t *registers = profiler->config.registers;
    uint32_t gap = registers[REG_WEIGHTS_BASE] - registers[REG_QBASE] - registers[REG_QSIZE];
    uint32_t arena = registers[REG_ARENA_BASE];

    /* ExecuTorch may give each stream of one model an arena of its own. */
    if (gap - BLOB_HEADER_BYTES >= BLOB_ALIGNMENT)
        profiler->stream->arena = (uint16_t)(arena ^ arena >> 16);
}

void npuprof_model_changed(struct npuprof *profiler)
{
    FOR_EACH_STREAM (profiler, stream) {
        stream->payload = NULL;
    }
}
