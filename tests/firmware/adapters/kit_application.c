/* Profiles its models as the Evaluation Kit does: reads the counters before and after each
 * inference, and prints the mean differences under the last names read. */
#include <stdio.h>
#include <stdlib.h>

#include "board_settings.h"
#include "ethosu_profiler.h"

#define FIGURES ETHOSU_PROFILER_NUM_COUNTERS

struct figure {
    uint64_t value;
    const char *name, *unit;
};

static uint32_t calls[3];

#ifndef ETHOSU85
void ethosu_pmu_final(void); /* which that header is too old for */
#endif

#ifdef ETHOSU85
void platform_ethosu_inference_begin(void);
void platform_ethosu_inference_end(void);

void platform_ethosu_inference_begin(void)
{
    calls[1]++;
}

void platform_ethosu_inference_end(void)
{
    calls[2]++;
}
#else
void ethosu_clear_cache_states(void);

void ethosu_clear_cache_states(void)
{
    calls[0]++;
}
#endif

static void read_figures(struct figure *figure)
{
    ethosu_pmu_counters counters = ethosu_get_pmu_counters();
    const npu_derived_counter *idle = counters.npu_derived_counters;

    board_check(counters.num_total_counters == FIGURES ? 0 : -1, "num_total_counters");
    for (const npu_evt_counter *event = counters.npu_evt_counters;
         event < counters.npu_evt_counters + KIT_SLOTS; event++)
        *figure++ = (struct figure){event->counter_value, event->name, event->unit};
    *figure++ = (struct figure){idle->counter_value, idle->name, idle->unit};
    *figure = (struct figure){counters.npu_total_ccnt, "NPU TOTAL", "cycles"};
}

static void print_figure(const struct figure *figure, uint64_t value)
{
    printf("INFO - %s: %s %s\n", figure->name, decimal(value).text, figure->unit);
}

static void profile(const struct board_model *model, uint32_t inferences)
{
    struct figure before[FIGURES], after[FIGURES];
    uint64_t totals[FIGURES] = {0};
    uint64_t cpu_total = 0;

    for (uint32_t i = 0; i < inferences; i++) {
        if (board_option("reset", 1))
            ethosu_pmu_init();
        read_figures(before);
        uint32_t began = board_clock(NULL);
        board_run_model(model);
        read_figures(after);
        cpu_total += board_clock(NULL) - began;
        if (board_option("final", 1))
            ethosu_pmu_final();
        for (int figure = 0; figure < FIGURES; figure++)
            totals[figure] += after[figure].value - before[figure].value;
    }
    printf("INFO - Total number of inferences: %u\n", (unsigned)inferences);
    printf("INFO - Profile for Inference:\n");
    for (int figure = 0; inferences && figure < FIGURES; figure++)
        print_figure(&after[figure], (totals[figure] + inferences / 2) / inferences);
    if (inferences && board_option("cpu-total", 0))
        print_figure(&(struct figure){0, "CPU TOTAL", "cycles"}, cpu_total / inferences);
}

int main(void)
{
    const struct board_settings *settings = board_settings();
    struct figure figures[FIGURES];

    take_board_settings();
#ifndef DEFAULT_SETTINGS
    if (board_option("early-start", 0)) {
        npuprof_adapter_phase_begin("boot");
        npuprof_adapter_phase_end();
    }
#endif
    if (board_option("warm-up", 0))
        board_run_model(settings->models);
    ethosu_pmu_init();
    for (uint32_t i = 0; i < settings->model_count; i++) {
        profile(&settings->models[i], settings->inferences);
        if (board_option("postprocess", 0)) {
            read_figures(figures);
            board_device()->spend = 1000000;
            read_figures(figures);
        }
    }
    ethosu_pmu_reset_counters();
    read_figures(figures);
    printf("after reset %u, cache %u, begin %u, end %u, power %u\n",
           (unsigned)(figures[1].value + figures[FIGURES - 1].value), (unsigned)calls[0],
           (unsigned)calls[1], (unsigned)calls[2],
           (unsigned)board_driver(0)->power_request_counter);
    exit(0);
}
