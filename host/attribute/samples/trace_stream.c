#include "attribute/samples/trace_stream.h"

/* In a stream that is not the one that ran, about a third of all QREAD values are impossible. */
#define MAX_IMPOSSIBLE_SHARE 0.15
#define MAX_IMPOSSIBLE_ALWAYS_ALLOWED 2
/* If this many moves of QREAD all fit a stream, one last value that does not is a bad read. */
#define CONVINCING_MOVES 16

struct agreement {
    guint impossible;
    bool ends_there, ends_elsewhere;
};

static void traced_stream_free(void *item)
{
    struct traced_stream *stream = item;

    g_free(stream->commands.is_command);
    g_ptr_array_unref(stream->jobs);
    g_free(stream);
}

GPtrArray *traced_streams_new(const struct model *model)
{
    GPtrArray *streams = g_ptr_array_new_with_free_func(traced_stream_free);

    for (guint i = 0; i < (model ? model->streams->len : 1); i++) {
        struct traced_stream *stream = g_new0(struct traced_stream, 1);

        stream->jobs = trace_jobs_new();
        if (model)
            stream->commands = command_map_of(model->streams->pdata[i]);
        g_ptr_array_add(streams, stream);
    }
    return streams;
}

static struct agreement agreement_of(const struct trace *trace, const struct command_map *commands)
{
    guint count = trace->samples->len;
    double last = sample_at(trace, count - 1)->qread;
    struct agreement found = {.ends_there = last == commands->stream_bytes};
    guint moves = 0;

    for (guint i = 0; i < count; i++) {
        double qread = sample_at(trace, i)->qread;

        found.impossible += known(qread) && !is_at_command(commands, qread);
        moves += i > 0 && qread > sample_at(trace, i - 1)->qread;
    }
    if (count > 2 && !found.ends_there) {
        double before = sample_at(trace, count - 2)->qread;
        /* A stale first sample holds the length of the stream that really ran. */
        bool is_stale_end = last == sample_at(trace, 0)->qread && sample_at(trace, 1)->qread < last;
        bool runs_over = last > commands->stream_bytes && fmod(last, 4) == 0 &&
                         before != commands->stream_bytes && last >= before && last < 2 * before;

        found.ends_elsewhere =
            is_stale_end || (runs_over && (found.impossible > 1 || moves < CONVINCING_MOVES));
    }
    return found;
}

/* Lower is better. Among equals, streams take turns. */
static double distance(struct agreement found, const struct traced_stream *stream)
{
    return (found.impossible * 4.0 + found.ends_elsewhere * 2 + !found.ends_there) * UINT32_MAX +
           stream->jobs->len;
}

struct traced_stream *choose_stream(const struct trace *trace, const GPtrArray *streams,
                                    const struct model *model, GError **error)
{
    struct traced_stream *best = streams->pdata[0];
    struct agreement closest = agreement_of(trace, &best->commands);

    FOR_EACH (struct traced_stream, stream, streams) {
        struct agreement found = agreement_of(trace, &stream->commands);

        if (distance(found, stream) < distance(closest, best)) {
            best = stream;
            closest = found;
        }
    }
    if (closest.ends_elsewhere)
        set_error(error,
                  "%s is not the model that ran: its stream has %s bytes, and QREAD ends at %s",
                  model->path, grouped(best->commands.stream_bytes).text,
                  grouped(sample_at(trace, trace->samples->len - 1)->qread).text);
    else if (closest.impossible >
             MAX(MAX_IMPOSSIBLE_ALWAYS_ALLOWED, MAX_IMPOSSIBLE_SHARE * trace->samples->len))
        set_error(error,
                  "%s is not the model that ran: %u of %u QREAD values are not at a command of its "
                  "stream of %s bytes",
                  model->path, closest.impossible, trace->samples->len,
                  grouped(best->commands.stream_bytes).text);
    else
        return best;
    return NULL;
}
