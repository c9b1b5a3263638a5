/* The sections of a report for people. One with nothing to say writes nothing. */
#ifndef NPUPROF_OUTPUT_REPORT_SECTIONS_H
#define NPUPROF_OUTPUT_REPORT_SECTIONS_H

#include "output/layout/prose.h"
#include "output/report/view.h"
#include "profile/schema.h"

/* With more runs than this, a terminal or Markdown shows only some in full. */
#define MAX_RUNS_IN_FULL 3

/* More parts than this are summed by kind, and left out of the regions. The page has them all. */
static inline bool has_too_many_parts(const struct output *output, const struct profile *profile)
{
    return output->format != FORMAT_HTML && profile->parts->len > 20;
}

/* A line for each run, and their findings by kind. */
void section_runs(const struct output *output, const GPtrArray *profiles);

void section_breakdown(const struct output *output, const struct profile *profile);
void section_what_ifs(const struct output *output, const struct profile *profile);
void section_summary(const struct output *output, const struct profile *profile);
void section_layers(const struct output *output, const struct profile *profile);
void section_parts(const struct output *output, const struct profile *profile);
void section_streams(const struct output *output, const struct profile *profile);
void section_regions(const struct output *output, const struct profile *profile);
void section_percentiles(const struct output *output, const struct profile *profile);
void section_counters(const struct output *output, const struct profile *profile);
void section_sources(const struct output *output, const struct profile *profile);

#endif
