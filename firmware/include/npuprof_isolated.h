/* Connects isolated mode to Arm's driver, and the self-test to a runtime's adapter.
 * docs/isolated.md and docs/self-test.md describe them.
 *
 *     static uint64_t workspace[NPUPROF_WORKSPACE_WORDS];
 *     static const struct npuprof_isolation isolation = {&profiler, workspace, sizeof workspace};
 *
 *     npuprof_ethosu_isolate(&isolation);         and link with --wrap=ethosu_invoke_v3
 *     npuprof_start(&profiler, NPUPROF_ISOLATED);
 *     do {
 *         error = run_one_inference();
 *         npuprof_flush(&profiler);
 *     } while (!error && npuprof_pending(&profiler));
 */
#ifndef NPUPROF_ISOLATED_H
#define NPUPROF_ISOLATED_H

#include "npuprof.h"

#ifdef __cplusplus
extern "C" {
#endif

#if NPUPROF_ENABLE

/* In adapters/common/self_test.c. npuprof_self_test under a runtime's adapter, for the first NPU to
 * run a job. Call it outside any measurement. */
int npuprof_adapter_self_test(const struct npuprof_test_model *model);

/* In adapters/driver/npuprof_invoke.c. Sends ethosu_invoke_v3 through npuprof_invoke whenever
 * the profiler is in isolated mode. One NPU is isolated at a time. The struct is not copied. */
void npuprof_ethosu_isolate(const struct npuprof_isolation *isolation);

#else

#define npuprof_adapter_self_test(model) ((void)sizeof(model), npuprof_off())
#define npuprof_ethosu_isolate(isolation) ((void)sizeof(isolation))

#endif

#ifdef __cplusplus
}
#endif

#endif
