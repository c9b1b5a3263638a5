/* Finds each layer of one profile in another, across a recompiled or edited model. */
#ifndef NPUPROF_COMPARE_LAYER_MATCH_H
#define NPUPROF_COMPARE_LAYER_MATCH_H

#include "profile/profile.h"

enum side {
    BEFORE,
    AFTER,
    SIDE_COUNT,
};

/* From the surest to the least sure. */
enum matched_by {
    MATCHED_BY_NOTHING,
    MATCHED_BY_NAME,
    MATCHED_BY_SOURCE_OP,
    MATCHED_BY_SHAPE,
    MATCHED_BY_ORDER,
};

/* The same work on both sides: usually a row each, several where layers were fused or chained, and
 * none on one side for a layer that was added or removed. */
struct layer_match {
    GArray *rows[SIDE_COUNT]; /* of guint, ascending */
    enum matched_by by;       /* the least sure step that it took */
};

/* An array of struct layer_match * that holds every row once. Takes time in proportion to them. */
GPtrArray *layers_match(const struct profile *before, const struct profile *after);

#endif
