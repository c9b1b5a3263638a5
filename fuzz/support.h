/* What the harnesses share. Each takes what it parsed on to the writers, as a command would. */
#ifndef NPUPROF_FUZZ_SUPPORT_H
#define NPUPROF_FUZZ_SUPPORT_H

#include <stdint.h>

#include "load.h"
#include "output/report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts unless exactly one of the two holds: it succeeded, or there is an error to show. */
bool fuzz_outcome(bool succeeded, GError **error);

/* Writes nowhere. The format changes with `choice`, so that one input costs one writer. */
struct output fuzz_output(size_t choice);

/* The compiled network in the folder that NPUPROF_FUZZ_FIXTURES names; tests/fuzz_seeds.py writes
 * it. */
const struct model *fuzz_model(void);

/* Reports on the bytes as `npuprof report` does on a file. `model` may be NULL. */
void fuzz_load(const uint8_t *data, size_t size, const struct model *model);

/* Empties `runs` into a report. `model` may be NULL. */
void fuzz_report(GPtrArray *runs, const struct model *model, size_t choice);

/* Reports on a plain run of that model. */
void fuzz_use_model(const struct model *model, size_t choice);

/* Reads the bytes as a model file, and uses it. */
void fuzz_container(const uint8_t *data, size_t size);

/* Opens each fixture, with the bytes in place of its file whose name matches the glob. */
void fuzz_companion(const char *pattern, const uint8_t *data, size_t size);

/* The profiles of a plain run of fuzz_model(). */
GPtrArray *fuzz_profiles(const struct assumptions *assumptions);

#endif
