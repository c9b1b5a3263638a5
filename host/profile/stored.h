/* Reads back the JSON that `npuprof report` writes. */
#ifndef NPUPROF_PROFILE_STORED_H
#define NPUPROF_PROFILE_STORED_H

#include "profile/profile.h"

/* Appends a struct profile * for each run. */
bool stored_read(GBytes *json, GPtrArray *profiles, GError **error);

#endif
