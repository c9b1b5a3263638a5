/* Decides which of a model's streams a trace is of. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_TRACE_STREAM_H
#define NPUPROF_ATTRIBUTE_SAMPLES_TRACE_STREAM_H

#include "attribute/samples/trace_jobs.h"

/* The jobs of one of the model's streams or, without a model, all of them. */
struct traced_stream {
    struct command_map commands;
    GPtrArray *jobs;
};

/* An array of struct traced_stream *. `model` may be NULL. */
GPtrArray *traced_streams_new(const struct model *model);

/* Fails if the trace is of none of the model's streams. */
struct traced_stream *choose_stream(const struct trace *trace, const GPtrArray *streams,
                                    const struct model *model, GError **error);

#endif
