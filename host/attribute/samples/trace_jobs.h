/* Finds the jobs in a trace of raw register values, and the samples that can be believed. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_TRACE_JOBS_H
#define NPUPROF_ATTRIBUTE_SAMPLES_TRACE_JOBS_H

#include "profile/profile.h"

/* Figures count from the job's first point, and do not wrap. */
struct point {
    uint32_t qread;
    double cycles;
    double cpu_cycles;
    bool follows_rejected; /* a sample before it was left out */
};

struct trace_job {
    const struct trace *trace;
    GArray *points;          /* of struct point; at least two */
    GArray *counts;          /* of double: one for each of the trace's events, point after point */
    const char *short_event; /* misread in the last sample, so it stops at the one before */
};

/* Where QREAD can rest. */
struct boundaries {
    uint32_t stream_bytes; /* 0 if the stream is not known, and any word will do */
    guint8 *is_command;    /* by word, the end of the stream included */
};

struct boundaries boundaries_of(const struct stream *stream);
bool is_boundary(const struct boundaries *boundaries, double qread);

/* An array of struct trace_job * that frees its items. */
GPtrArray *trace_jobs_new(void);

/* Appends the trace's jobs, and returns how many of its samples were stale or corrupt. */
guint trace_find_jobs(struct trace *trace, enum clock clock, const struct boundaries *boundaries,
                      GPtrArray *jobs);

static inline const struct point *point_at(const struct trace_job *job, guint index)
{
    return &g_array_index(job->points, struct point, index);
}

static inline double count_at(const struct trace_job *job, guint point, guint event)
{
    return g_array_index(job->counts, double, (size_t)point * job->trace->events->len + event);
}

#endif
