/* Isolated mode. To the gate, all the segments of an invoke are one job, so the driver adapter's
 * wrapper is compiled under another name and wrapped in turn. */
#include "module.h"

#define __wrap_ethosu_invoke_v3 npuprof_invoke_in_segments
#include "../../adapters/driver/npuprof_invoke.c" /* NOLINT(bugprone-suspicious-include) */
#undef __wrap_ethosu_invoke_v3

static uint64_t workspace[ROUND_UP(CONFIG_NPUPROF_WORKSPACE_BYTES, CACHE_LINE_BYTES) / 8]
    __attribute__((section(CONFIG_NPUPROF_WORKSPACE_SECTION), aligned(CACHE_LINE_BYTES)));

struct npuprof_isolation npuprof_zephyr_isolation = {.workspace = workspace,
                                                     .workspace_bytes = sizeof workspace};

int __wrap_ethosu_invoke_v3(struct ethosu_driver *drv, const void *payload, int payload_bytes,
                            uint64_t *bases, const size_t *sizes, int regions, void *user_arg);

int __wrap_ethosu_invoke_v3(struct ethosu_driver *drv, const void *payload, int payload_bytes,
                            uint64_t *bases, const size_t *sizes, int regions, void *user_arg)
{
    bool is_self_test = npuprof_gate_is_mine();

    if (!is_self_test && !npuprof_gate_try_to_own(payload))
        return __real_ethosu_invoke_v3(drv, payload, payload_bytes, bases, sizes, regions,
                                       user_arg);
    int error =
        npuprof_invoke_in_segments(drv, payload, payload_bytes, bases, sizes, regions, user_arg);
    if (!is_self_test)
        npuprof_gate_disown();
    return error;
}
