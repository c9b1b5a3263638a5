/* An inference's parts, summed by their kind. */
#ifndef NPUPROF_PROFILE_ACCOUNT_H
#define NPUPROF_PROFILE_ACCOUNT_H

#include "profile/profile.h"

/* The sum of `count` parts, with no name. A figure is UNKNOWN if none of them has it. */
struct part account_sum(struct part *const *parts, guint count);

/* The profile's struct part * of one kind, longest first. The profile still owns them. */
GPtrArray *account_parts(const struct profile *profile, enum part_kind kind);

#endif
