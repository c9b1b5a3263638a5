/* How much of a model's work, and of Vela's estimate, falls in one inference. */
#ifndef NPUPROF_ATTRIBUTE_WORK_H
#define NPUPROF_ATTRIBUTE_WORK_H

#include "profile/profile.h"

/* Scales the rows of a stream that did not run once an inference. The profile gets the model's
 * sums only if every stream did. */
void work_add(struct profile *profile, const struct model *model, const GArray *placements);

#endif
