/* Accounts for a whole inference: NPU jobs, CPU operators, copies, and what is left. */
#ifndef NPUPROF_ATTRIBUTE_PARTS_H
#define NPUPROF_ATTRIBUTE_PARTS_H

#include "profile/profile.h"

/* Adds none if the run has too few CPU times. */
void parts_add(struct profile *profile);

#endif
