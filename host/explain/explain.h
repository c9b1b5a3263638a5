/* Says why a profile looks as it does, and what to change. */
#ifndef NPUPROF_EXPLAIN_EXPLAIN_H
#define NPUPROF_EXPLAIN_EXPLAIN_H

#include "explain/assumptions.h"
#include "profile/profile.h"

bool assumptions_state_anything(const struct assumptions *assumptions);

/* Fills in the system and all metrics, adds findings, and sorts them. `model` may be NULL. A
 * profile that was explained before, as one read from JSON is, is explained afresh. */
void profile_explain(struct profile *profile, const struct model *model,
                     const struct assumptions *assumptions);

#endif
