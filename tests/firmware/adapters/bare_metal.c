/* A program with no runtime, on the Cortex-M ports. */
#include <string.h>

#include "board.h"
#include "npuprof_cortex_m.h"
#include "npuprof_ethosu.h"

static struct npuprof profiler;
static uint64_t buffer[NPUPROF_WORDS(16384)];

static uint32_t eighths;

/* A CPU that is faster or slower than its NPU. */
static uint32_t scaled_clock(void *context)
{
    return board_clock(context) * eighths / 8;
}

static bool use_clock(struct npuprof_port *port, const char *choice)
{
    if (strcmp(choice, "pmu") == 0)
        return npuprof_use_pmu_clock(port);
    return strcmp(choice, "dwt") == 0 ? npuprof_use_dwt_clock(port) : npuprof_use_cpu_clock(port);
}

int main(void)
{
    const struct board_settings *settings = board_settings();
    struct npuprof_config config = {
        .registers = (void *)BOARD_NPU(0),
        .buffer = buffer,
        .buffer_bytes = sizeof buffer,
        .port = {board_write, .set_timer = npuprof_systick_set_timer, .context = &profiler},
        .mode = NPUPROF_SAMPLED,
        .sample_period = settings->sample_period,
        .simulated = board_option("simulated", 1),
    };

    /* The board lets a program say which core it is. */
    if (board_option("cortex-m55", 0))
        *(volatile uint32_t *)0xe000ed00u = 0x411fd220u;
    if (!use_clock(&config.port, board_text_option("clock", "any")))
        board_print("no clock\n");
    if (board_option("clock-eighths", 0)) {
        eighths = board_option("clock-eighths", 0);
        config.port.cpu_clock = scaled_clock;
        config.mode = NPUPROF_TOTALS; /* so that nothing wakes the CPU */
    }
    board_check(npuprof_init(&profiler, &config), "npuprof_init");
    board_check(npuprof_ethosu_attach(board_driver(0), &profiler), "npuprof_ethosu_attach");
    for (uint32_t i = 0; i < settings->inferences; i++)
        board_run_model(settings->models);
    board_print(*(volatile uint32_t *)0xe0003e04u & 1 ? "PMU on\n" : "PMU off\n");
    return npuprof_flush(&profiler);
}
