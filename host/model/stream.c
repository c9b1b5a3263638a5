#include "model/stream.h"

#include "format/stream.h"
#include "model/limits.h"

enum {
    /* How many DMAs may await their reader; Vela runs a few ahead. */
    PENDING_DMAS = 64,
};

static bool overlap(const struct access *a, const struct access *b)
{
    return a->region != REGION_NONE && a->region == b->region && a->address < b->end &&
           b->address < a->end;
}

static bool feeds(const struct operation *dma, const struct operation *kernel)
{
    const struct access *written = &dma->destination;

    if (written->region == REGION_NONE)
        return kernel->uses_table;
    return overlap(written, &kernel->weights) || overlap(written, &kernel->scales) ||
           overlap(written, &kernel->ifm.access) || overlap(written, &kernel->ifm2.access);
}

/* A DMA often runs layers ahead, so its kernel is the first to read what it wrote. */
static void find_consumers(struct stream *stream)
{
    struct operation *pending[PENDING_DMAS];
    unsigned count = 0;

    for (guint i = 0; i < stream->operations->len; i++) {
        struct operation *operation = stream_operation(stream, i);
        bool is_dma = operation->kind == OPERATION_DMA;
        unsigned kept = 0;

        for (unsigned p = is_dma && count == PENDING_DMAS; p < count; p++) {
            if (!is_dma && feeds(pending[p], operation))
                pending[p]->consumer = (int)i;
            else
                pending[kept++] = pending[p];
        }
        count = kept;
        if (is_dma)
            pending[count++] = operation;
    }
}

static void note_reach(struct stream *stream, const struct operation *operation)
{
    const struct access *accesses[] = {&operation->ifm.access, &operation->ifm2.access,
                                       &operation->ofm.access, &operation->weights,
                                       &operation->scales,     &operation->source,
                                       &operation->destination};

    for (size_t i = 0; i < G_N_ELEMENTS(accesses); i++) {
        int region = accesses[i]->region;

        if (region != REGION_NONE)
            stream->region_bytes[region] = stream->region_reach[region] =
                MAX(stream->region_reach[region], (double)accesses[i]->end);
    }
}

/* `operations` is how many the earlier streams have. */
static bool decode_stream(struct stream *stream, guint operations, GError **error)
{
    g_autofree struct decoder *decoder = g_new0(struct decoder, 1);
    struct command command;

    decoder->npu = stream->npu;
    for (uint32_t offset = 0; offset < stream->bytes; offset += command.bytes) {
        if (!decoder_step(decoder, stream->words, stream->bytes, offset, &command, error))
            return false;
        stream->has_branches |= command.code == NPUPROF_OP_BRANCH;
        if (!command.starts_operation)
            continue;
        if (!within_limit(++operations, MAX_OPERATIONS, "NPU operations", error))
            return false;
        g_array_append_val(stream->operations, command.operation);
        note_reach(stream, &command.operation);
    }
    find_consumers(stream);
    return true;
}

static bool has_room(const struct model *model, size_t payload_bytes, guint *operations,
                     GError **error)
{
    FOR_EACH (const struct stream, stream, model->streams) {
        payload_bytes += g_bytes_get_size(stream->payload);
        *operations += stream->operations->len;
    }
    return within_limit(model->streams->len + 1, MAX_STREAMS, "command streams", error) &&
           within_limit((payload_bytes + MIB(1) - 1) >> 20, MAX_ALL_STREAMS_MIB,
                        "MiB of command streams", error);
}

struct stream *model_add_stream(struct model *model, const uint8_t *payload, size_t size,
                                GError **error)
{
    struct payload found = {0};
    guint operations = 0;

    if (!payload_read(payload, size, &found, error) ||
        !has_room(model, found.start + found.bytes, &operations, error))
        return NULL;
    struct stream *stream = model_new_stream(model);

    stream->npu = npu_from_config(found.config);
    stream->architecture = found.architecture;
    stream->payload = g_bytes_new(payload, found.start + found.bytes); /* a copy, to align it */
    stream->words = (const uint32_t *)g_bytes_get_data(stream->payload, NULL) + found.start / 4;
    stream->bytes = found.bytes;
    stream->hash = npuprof_stream_hash(stream->words, stream->bytes / 4);
    return decode_stream(stream, operations, error) ? stream : NULL;
}

void stream_declare_region(struct stream *stream, unsigned region, double bytes)
{
    if (bytes > 0)
        stream->region_bytes[region] = bytes;
}
