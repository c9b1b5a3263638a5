/* The adapter's settings, from Kconfig. */
#include "module.h"

#include "../../adapters/cortex-m/npuprof_cortex_m.h"

static uint64_t buffer[NPUPROF_NPUS * NPUPROF_WORDS(CONFIG_NPUPROF_BUFFER_BYTES)];

struct npuprof_settings npuprof_settings = {
    .config =
        {
            .buffer = buffer,
            .buffer_bytes = sizeof buffer,
            .port.write = npuprof_command_write,
            .npu_hz = CONFIG_NPUPROF_NPU_HZ,
            .labels = sizeof CONFIG_NPUPROF_LABELS > 1 ? CONFIG_NPUPROF_LABELS : NULL,
            .simulated = IS_ENABLED(CONFIG_NPUPROF_SIMULATED),
        },
    .capture = IS_ENABLED(CONFIG_NPUPROF_CAPTURE),
};

const struct npuprof_runtime npuprof_runtime = {.usual_events = NULL};
const struct npuprof_event_choice *const npuprof_settings_events = NULL;

void npuprof_settings_extend(struct npuprof *profiler)
{
    if (!npuprof_settings.events)
        npuprof_select_events(profiler, NULL);
}

void npuprof_settings_say(uint32_t new_warnings)
{
    npuprof_print_warnings(new_warnings);
}

/* The module has its own rules for when to dump. */
bool npuprof_settings_want_flushes(void)
{
    return false;
}

static uint32_t read_kernel_clock(void *context)
{
    (void)context;
    return k_cycle_get_32();
}

void npuprof_settings_prepare(void)
{
    struct npuprof_config *config = &npuprof_settings.config;

    /* Any other system timer counts something else than CPU cycles. */
    if (IS_ENABLED(CONFIG_CORTEX_M_SYSTICK)) {
        config->port.cpu_clock = read_kernel_clock;
        config->cpu_hz = sys_clock_hw_cycles_per_sec();
    } else {
        npuprof_use_cpu_clock(&config->port);
    }
    if (IS_ENABLED(CONFIG_NPUPROF_SAMPLING)) {
        config->port.set_timer = npuprof_sampler_set_timer;
        config->sample_period = npuprof_sampler_period();
    }
    if (IS_ENABLED(CONFIG_NPUPROF_ISOLATION))
        npuprof_ethosu_isolate(npuprof_settings.isolation);
}
