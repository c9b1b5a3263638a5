/* How much of a model's work, and of Vela's estimate, falls in one inference. */
#ifndef NPUPROF_ATTRIBUTE_WORK_H
#define NPUPROF_ATTRIBUTE_WORK_H

#include "profile/profile.h"

/* Scales the rows of a stream that did not run once an inference. The profile gets the model's
 * sums only if every stream did. */
void work_add(struct profile *profile, const struct model *model, const GArray *placements);

/* Remembers, for one model, the rows that work_add_shared_rows has made. */
GHashTable *shared_rows_new(void);

/* For a run that measured no layer, in place of rows_add_stream and work_add. All runs whose
 * streams ran equally often get the same rows, since a soak log can hold a million. */
void work_add_shared_rows(struct profile *profile, const struct model *model,
                          const GArray *placements, GHashTable *shared_rows);

#endif
