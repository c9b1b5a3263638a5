/* Decides what one inference is. A program that runs several models gets a run for each, since a
 * mean over both describes neither. docs/capture-format.md gives the rules. */
#ifndef NPUPROF_INPUT_CAPTURE_GROUPS_H
#define NPUPROF_INPUT_CAPTURE_GROUPS_H

#include "input/capture/sums.h"

/* The streams and regions of one model, borrowed from the sums. */
struct group {
    const char *title;   /* its inference regions' name, or NULL */
    GPtrArray *streams;  /* of struct stream_sums * */
    GPtrArray *regions;  /* of struct region_sums *, parents first */
    struct tally marked; /* of its inference regions */
    double entries;      /* the same */
    bool is_assumed;     /* only their order says that its streams are of one model */
};

/* Returns one struct group * or more. */
GPtrArray *find_groups(struct capture_sums *sums);

/* Sets the number of inferences, and each stream's jobs in one. */
void count_inferences(const struct capture_sums *sums, const struct group *group, struct run *run);

/* coverage.c: says how far the streams that were sampled in parts have been covered. */
void capture_warn_of_parts(const struct group *group, struct run *run);

/* warnings.c: what the firmware counted as lost or doubtful, for a finished run. */
void capture_add_warnings(const struct capture_sums *sums, const struct group *group,
                          struct run *run);

#endif
