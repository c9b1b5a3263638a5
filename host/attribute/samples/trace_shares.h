/* Attribution from jobs whose every sample is at hand. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_TRACE_SHARES_H
#define NPUPROF_ATTRIBUTE_SAMPLES_TRACE_SHARES_H

#include "attribute/samples/attribution.h"
#include "attribute/samples/trace_jobs.h"

/* Whether its samples reach from before the first command to the end of the stream. */
bool trace_job_is_whole(const struct trace_job *job, uint32_t stream_bytes);

/* Means of the jobs' counters; one that only some of them counted has `runs`. */
void trace_mean_counts(const GPtrArray *jobs, struct counters *means);

/* `jobs` holds struct trace_job *. NULL if no sample fell inside any of them. */
struct attribution *trace_attribute(const GPtrArray *jobs, const GArray *units,
                                    uint32_t stream_bytes);

#endif
