/* How much of a model's work, and of Vela's estimate, falls in one inference. */
#ifndef NPUPROF_ATTRIBUTE_WORK_H
#define NPUPROF_ATTRIBUTE_WORK_H

#include "profile/profile.h"

/* Sets a row's work and estimate from its operations. */
void work_count(struct row *row);

/* Adds all but the shape. */
void work_accumulate(struct work *sum, const struct work *work);

/* Whether IF, WHILE or a choice of methods decides which streams run. */
bool has_streams_in_several_subgraphs(const struct model *model);

/* How often each of the model's streams ran in one inference. The caller frees it. */
double *count_runs(const struct model *model, const GArray *matches);

/* Scales the rows of a stream that did not run once an inference. The profile gets the model's
 * sums only if every stream did. */
void work_add(struct profile *profile, const struct model *model, const GArray *matches);

#endif
