/* A trace's raw register values, and which steps between them are physically possible. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_TRACE_VIEW_H
#define NPUPROF_ATTRIBUTE_SAMPLES_TRACE_VIEW_H

#include "profile/profile.h"

/* The most time between the reads of one sample. */
#define SKEW_CYCLES 256

/* Where QREAD can rest. */
struct command_map {
    uint32_t stream_bytes; /* 0 if the stream is not known, and any word will do */
    guint8 *is_command;    /* by word, the end of the stream included */
};

struct command_map command_map_of(const struct stream *stream);
bool is_at_command(const struct command_map *commands, double qread);

/* A trace's columns: the clock, the CPU's clock, then the events. */
enum {
    COLUMN_CLOCK,
    COLUMN_CPU,
    COLUMN_EVENTS,
};

struct trace_view {
    const struct trace *trace;
    enum clock clock;
    const struct command_map *commands;
    guint columns;
    double *max_rates; /* by column, for each cycle of the clock; the caller frees it */
};

struct trace_view trace_view_new(const struct trace *trace, enum clock clock,
                                 const struct command_map *commands);

static inline const struct sample *sample_at(const struct trace *trace, guint index)
{
    return &g_array_index(trace->samples, struct sample, index);
}

double qread_at(const struct trace_view *view, guint sample);
bool is_end(const struct trace_view *view, guint sample);
double value_at(const struct trace_view *view, guint sample, guint column);

/* Negative if the value fell by less than a wrap would explain. */
double rise(const struct trace_view *view, guint from, guint to, guint column);

/* Whether a step is possible: for one column, for all of them, and for those and QREAD. */
bool can_rise(const struct trace_view *view, guint from, guint to, guint column);
bool counts_can_follow(const struct trace_view *view, guint from, guint to);
bool can_follow(const struct trace_view *view, guint from, guint to);

/* Whether some part of the NPU worked for more than `cycles` in a step. */
bool was_active(const struct trace_view *view, guint from, guint to, double cycles);

#endif
