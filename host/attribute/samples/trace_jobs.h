/* Finds the jobs in a trace of raw register values. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_TRACE_JOBS_H
#define NPUPROF_ATTRIBUTE_SAMPLES_TRACE_JOBS_H

#include "attribute/samples/trace_view.h"

/* Figures count from the job's first point, and do not wrap. */
struct point {
    uint32_t qread;
    double cycles;
    double cpu_cycles;
    bool follows_rejected; /* a sample before it was left out */
};

struct trace_job {
    const struct trace *trace;
    GArray *points; /* of struct point; at least two */
    GArray *counts; /* of double: one for each of the trace's events, point after point */
};

/* An array of struct trace_job * that frees its items. */
GPtrArray *trace_jobs_new(void);

/* Appends the trace's jobs, and returns how many of its samples were stale or corrupt. */
guint trace_find_jobs(struct trace *trace, enum clock clock, const struct command_map *commands,
                      GPtrArray *jobs);

/* Whether its samples reach from before the first command to the end of the stream. Without
 * the length of the stream, only the start can be checked. */
bool trace_job_is_whole(const struct trace_job *job, uint32_t stream_bytes);

/* Means of the jobs' counters; one that only some of them counted has `runs`. */
void trace_mean_counts(const GPtrArray *jobs, struct counters *means);

static inline const struct point *point_at(const struct trace_job *job, guint index)
{
    return &g_array_index(job->points, struct point, index);
}

static inline const struct point *last_point(const struct trace_job *job)
{
    return point_at(job, job->points->len - 1);
}

static inline double count_at(const struct trace_job *job, guint point, guint event)
{
    return g_array_index(job->counts, double, (size_t)point * job->trace->events->len + event);
}

#endif
