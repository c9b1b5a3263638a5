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
    bool auto_flush; /* let the adapter print the capture now and then */
    /* In isolated mode, the workspace and the cut, for the first NPU to run; otherwise NULL. */
    struct npuprof_isolation *isolation;
};
extern struct npuprof_settings npuprof_settings;

#if NPUPROF_ENABLE
/* A program that names npuprof_settings may choose events as it runs, so it links their names:
 * 8 KB. One that needs only the configuration can save those with npuprof_adapter_config. */
struct npuprof_settings *npuprof_adapter_settings(void);
#define npuprof_settings (*npuprof_adapter_settings())
struct npuprof_config *npuprof_adapter_config(void);

/* Marks a stretch of the program, such as the camera or decoding. Phases nest, around or between
 * inferences. The name is not copied. */
void npuprof_adapter_phase_begin(const char *name);
void npuprof_adapter_phase_end(void);

/* As npuprof_flush and npuprof_flush_step, for every NPU. Call them between inferences. */
int npuprof_adapter_flush(void);
int npuprof_adapter_flush_step(npuprof_try_write *write, void *context);

/* For a program that defines the driver's hooks itself. They do nothing outside a measurement. */
void npuprof_adapter_job_begin(struct ethosu_driver *driver);
void npuprof_adapter_job_end(struct ethosu_driver *driver);
#else
#define npuprof_adapter_config() (&npuprof_settings.config)
#define npuprof_adapter_phase_begin(name) ((void)sizeof(name))
#define npuprof_adapter_phase_end() ((void)0)
#define npuprof_adapter_flush() npuprof_off()
#define npuprof_adapter_flush_step(write, context) npuprof_flush_step(0, write, context)
#define npuprof_adapter_job_begin(driver) ((void)sizeof(driver))
#define npuprof_adapter_job_end(driver) ((void)sizeof(driver))
#endif

#ifdef __cplusplus
}
#endif

#endif
