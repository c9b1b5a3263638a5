/* One mean inference laid out in time, for the views that draw it. Lengths are measured; the order
 * is that of the profile's parts and rows. */
#ifndef NPUPROF_PROFILE_TIMELINE_H
#define NPUPROF_PROFILE_TIMELINE_H

#include "profile/profile.h"

enum track {
    TRACK_CPU,
    TRACK_JOBS,
    TRACK_LAYERS,
};

/* Those of one track are in order and do not overlap. */
struct slice {
    enum track track;
    double start, end; /* in cycles of the timeline's clock */
    double cycles;     /* as measured: the CPU's on its track, the profile's clock on the others */
    int row, part;     /* indices in the profile, or -1 */
    int stream;        /* or -1 */
};

typedef struct timeline {
    enum clock clock;
    double hz; /* UNKNOWN if nobody stated it */
    double cycles;
    bool isolated;  /* the layers are isolated figures, end to end */
    bool stretched; /* layers were fitted to their job, for want of a ratio between the clocks */
    GArray *slices; /* of struct slice */
} Timeline;

struct timeline *timeline_new(const struct profile *profile);
void timeline_free(struct timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

#endif
