/* A workload: the runs of one file that repeat the same work. */
#ifndef NPUPROF_COMPARE_WORKLOAD_H
#define NPUPROF_COMPARE_WORKLOAD_H

#include "input/same_work.h"
#include "profile/profile.h"

#define WORKLOAD_LIMIT 256

struct workload {
    const struct profile *first; /* speaks for the rest on set-up and layers */
    GPtrArray *profiles;         /* of const struct profile *, borrowed */
    double inferences;           /* in all of them, or UNKNOWN */
    bool per_inference;          /* false if any is a total over an unknown number */
};

/* Sorts an array of struct profile * into one of struct workload *, in the order first seen. */
GPtrArray *workloads_find(const GPtrArray *profiles, GError **error);

/* "untitled" if it has none. */
const char *workload_title(const struct workload *workload);

#endif
