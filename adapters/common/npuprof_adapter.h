/* What a program may call and change under any adapter. docs/adapters.md describes it. */
#ifndef NPUPROF_ADAPTER_H
#define NPUPROF_ADAPTER_H

#include "npuprof.h"
#include "npuprof_isolated.h"

#ifdef __cplusplus
extern "C" {
#endif

struct ethosu_driver;

/* Starts with the values of the NPUPROF_ macros. Change it before the first measurement. */
struct npuprof_settings {
    /* `registers` is ignored, and the port's functions get the NPU's struct npuprof as their
     * context. Those left NULL are filled in for a Cortex-M. */
    struct npuprof_config config;
    const char *events; /* as for npuprof_select_events; NULL for the runtime's usual ones */
    bool text_report;   /* print what the replaced profiler printed */
    bool capture;
    /* In isolated mode, the workspace and the cut, for the first NPU to run; otherwise NULL. */
    struct npuprof_isolation *isolation;
};
extern struct npuprof_settings npuprof_settings;

#if NPUPROF_ENABLE
/* For a program that defines the driver's hooks itself. They do nothing outside a measurement. */
void npuprof_adapter_job_begin(struct ethosu_driver *driver);
void npuprof_adapter_job_end(struct ethosu_driver *driver);
#else
#define npuprof_adapter_job_begin(driver) ((void)sizeof(driver))
#define npuprof_adapter_job_end(driver) ((void)sizeof(driver))
#endif

#ifdef __cplusplus
}
#endif

#endif
