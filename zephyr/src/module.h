/* What the module's files share. */
#ifndef NPUPROF_ZEPHYR_MODULE_H
#define NPUPROF_ZEPHYR_MODULE_H

#include <zephyr/kernel.h>

#include "../../adapters/common/adapter.h"
#include "npuprof_zephyr.h"

#define EVENT_LIST_BYTES 256

#if defined(CONFIG_NPUPROF_MODE_SAMPLED)
#define CONFIGURED_MODE NPUPROF_SAMPLED
#elif defined(CONFIG_NPUPROF_MODE_ISOLATED)
#define CONFIGURED_MODE NPUPROF_ISOLATED
#else
#define CONFIGURED_MODE NPUPROF_TOTALS
#endif

/* Who gives a command. */
struct npuprof_caller {
    bool is_between_inferences; /* as the application is; the shell may come at any moment */
    void (*write)(const void *context, const char *line, size_t length); /* NULL: the console */
    const void *context;
};

/* commands.c: as in npuprof_zephyr.h. */
int npuprof_command_start(const struct npuprof_caller *caller, const struct npuprof_mode *mode,
                          const char *events);
int npuprof_command_stop(const struct npuprof_caller *caller);
int npuprof_command_dump(const struct npuprof_caller *caller);
int npuprof_command_self_test(const struct npuprof_caller *caller,
                              const struct npuprof_test_model *model);
void npuprof_command_write(void *profiler, const char *line, size_t length);
extern const struct npuprof_test_model *npuprof_shell_test_model;

/* gate.c. Between a hold that succeeded and its release, the adapter is the caller's alone. */
int npuprof_gate_hold(bool at_once);
void npuprof_gate_release(bool at_once);

struct npuprof_gate_status {
    bool is_started;
    bool has_seen_a_job;
    uint32_t measured_jobs, skipped_jobs; /* since they were last taken */
};
struct npuprof_gate_status npuprof_gate_status(void);

/* While held. */
struct npuprof_gate_status npuprof_gate_take_counts(void);
void npuprof_gate_set_started(bool is_started);
void npuprof_gate_forget_model(void);
void npuprof_gate_own(void);

/* Only the owning thread's jobs are measured. An invoke in isolated mode asks to be the owner. */
bool npuprof_gate_try_to_own(const void *payload);
bool npuprof_gate_is_mine(void);
void npuprof_gate_disown(void);

/* False if no job was measured in time. */
bool npuprof_gate_await_job(k_timeout_t timeout);

/* thread_sampler.c or timer_sampler.c */
uint32_t npuprof_sampler_period(void);
void npuprof_sampler_set_timer(void *profiler, uint32_t first, uint32_t period);

static inline unsigned npu_index(const struct npuprof *profiler)
{
    unsigned npu = 0;

    while (npu + 1 < NPUPROF_NPUS && npuprof_adapter_context(npu) != profiler)
        npu++;
    return npu;
}

/* isolation.c */
extern struct npuprof_isolation npuprof_zephyr_isolation;

/* text_report.c */
void npuprof_text_keep_job(void *context);
void npuprof_text_print_jobs(void);
void npuprof_text_forget_jobs(void);

#endif
