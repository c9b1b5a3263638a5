/* The settings of a bare-metal Cortex-M program, from macros. docs/adapters.md lists them. */
#include "adapter.h"

#include <stdio.h>

#include "../cortex-m/npuprof_cortex_m.h"

#if !NPUPROF_ENABLE

/* Linked only if the program itself sets something. */
struct npuprof_settings npuprof_settings;

#else

/* NPUPROF_MODE and NPUPROF_SAMPLER are bare words, which pasting turns into these numbers. */
#define MODE_totals 1
#define MODE_sampled 2
#define MODE_isolated 3
#define SAMPLER_polling 1
#define SAMPLER_systick 2
#define SAMPLER_tick 3
#define SAMPLER_none 4
#define PASTE(prefix, word) prefix##word
#define CHOICE(prefix, word) PASTE(prefix, word)

#ifndef NPUPROF_MODE
#define NPUPROF_MODE totals
#endif
#if CHOICE(MODE_, NPUPROF_MODE) == MODE_totals
#define MODE NPUPROF_TOTALS
#define USUAL_BUFFER_BYTES 8192
#define USUAL_SAMPLER none
#elif CHOICE(MODE_, NPUPROF_MODE) == MODE_sampled
#define MODE NPUPROF_SAMPLED
#define USUAL_BUFFER_BYTES 32768
#define USUAL_SAMPLER polling
#elif CHOICE(MODE_, NPUPROF_MODE) == MODE_isolated
#define MODE NPUPROF_ISOLATED
#define USUAL_BUFFER_BYTES 32768
#define USUAL_SAMPLER none
#else
#error "NPUPROF_MODE must be totals, sampled or isolated"
#endif

#ifndef NPUPROF_SAMPLER
#define NPUPROF_SAMPLER USUAL_SAMPLER
#endif
#if !CHOICE(SAMPLER_, NPUPROF_SAMPLER)
#error "NPUPROF_SAMPLER must be polling, systick, tick or none"
#endif

#ifndef NPUPROF_BUFFER_BYTES
#define NPUPROF_BUFFER_BYTES USUAL_BUFFER_BYTES
#endif
#ifndef NPUPROF_SAMPLE_PERIOD
#define NPUPROF_SAMPLE_PERIOD 1000
#endif
#ifndef NPUPROF_EVENTS
#define NPUPROF_EVENTS NULL
#endif
#ifndef NPUPROF_LABELS
#define NPUPROF_LABELS NULL
#endif
#ifndef NPUPROF_NPU_HZ
#define NPUPROF_NPU_HZ 0
#endif
#ifndef NPUPROF_CPU_HZ
#define NPUPROF_CPU_HZ 0
#endif
#ifndef NPUPROF_SIMULATED
#define NPUPROF_SIMULATED 0
#endif
#ifndef NPUPROF_TEXT_REPORT
#define NPUPROF_TEXT_REPORT 1
#endif
#ifndef NPUPROF_CAPTURE
#define NPUPROF_CAPTURE 1
#endif

static uint64_t buffer[NPUPROF_NPUS * NPUPROF_WORDS(NPUPROF_BUFFER_BYTES)]
#ifdef NPUPROF_BUFFER_SECTION
    __attribute__((section(NPUPROF_BUFFER_SECTION)))
#endif
    ;

#if CHOICE(MODE_, NPUPROF_MODE) == MODE_isolated
#ifndef NPUPROF_WORKSPACE_BYTES
#define NPUPROF_WORKSPACE_BYTES (NPUPROF_WORKSPACE_WORDS * 8)
#endif
#ifndef NPUPROF_WORKSPACE_SECTION
#define NPUPROF_WORKSPACE_SECTION ".bss.npuprof_workspace"
#endif
#define CACHE_LINE_BYTES 32
#define WORKSPACE_LINES ((NPUPROF_WORKSPACE_BYTES + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES)

static uint64_t workspace[WORKSPACE_LINES * CACHE_LINE_BYTES / 8]
    __attribute__((section(NPUPROF_WORKSPACE_SECTION), aligned(CACHE_LINE_BYTES)));
static struct npuprof_isolation isolation = {.workspace = workspace,
                                             .workspace_bytes = sizeof workspace};
#define ISOLATION (&isolation)
#else
#define ISOLATION NULL
#endif

struct npuprof_settings npuprof_settings = {
    .config =
        {
            .buffer = buffer,
            .buffer_bytes = sizeof buffer,
            .mode = MODE,
            .sample_period = NPUPROF_SAMPLE_PERIOD,
            .npu_hz = NPUPROF_NPU_HZ,
            .cpu_hz = NPUPROF_CPU_HZ,
            .labels = NPUPROF_LABELS,
            .simulated = NPUPROF_SIMULATED,
        },
    .events = NPUPROF_EVENTS,
    .text_report = NPUPROF_TEXT_REPORT,
    .capture = NPUPROF_CAPTURE,
    .isolation = ISOLATION,
};

/* Of the C library's ways to print, this is the one that every board has retargeted. */
static void write_with_printf(void *context, const char *line, size_t length)
{
    (void)context;
    printf("%.*s", (int)length, line);
}

void npuprof_settings_prepare(void)
{
    static bool clock_is_ours;
    struct npuprof_port *port = &npuprof_settings.config.port;

#if CHOICE(MODE_, NPUPROF_MODE) == MODE_isolated
    npuprof_ethosu_isolate(npuprof_settings.isolation);
#endif
    if (!port->write)
        port->write = write_with_printf;
    /* Each time, since a debugger or the program may have stopped the counter. */
    if (!port->cpu_clock || clock_is_ours) {
        port->cpu_clock = NULL;
        clock_is_ours = npuprof_use_cpu_clock(port);
    }
#if CHOICE(SAMPLER_, NPUPROF_SAMPLER) == SAMPLER_polling
    npuprof_polling_set_clock(port->cpu_clock);
    if (!port->set_timer)
        port->set_timer = npuprof_polling_set_timer;
#elif CHOICE(SAMPLER_, NPUPROF_SAMPLER) == SAMPLER_systick
    if (!port->set_timer)
        port->set_timer = npuprof_systick_set_timer;
#elif CHOICE(SAMPLER_, NPUPROF_SAMPLER) == SAMPLER_tick
    if (!port->set_timer)
        port->set_timer = npuprof_tick_set_timer;
#endif
}

#endif
