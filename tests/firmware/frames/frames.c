/* A camera's loop, which can keep percentiles, flush from its idle time or have no console. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"
#include "npuprof_ethosu.h"

static struct npuprof profiler;
static uint32_t *memory;
static size_t memory_bytes;

void board_timer_handler(void)
{
    npuprof_sample(&profiler);
}

static uint32_t next_random(void)
{
    static uint32_t state = 1;

    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

/* Has room now and then, and takes all of a line or nothing unless it `trims`. */
static size_t write_to_small_channel(void *context, const char *text, size_t length)
{
    size_t room = next_random() % 400;

    if (room < length)
        length = board_option("trims", 0) ? room : 0;
    board_write(context, text, length);
    return length;
}

static void write_to_memory(void *context, const char *line, size_t length)
{
    (void)context;
    npuprof_write_to_memory(memory, memory_bytes, line, length);
}

static void run_frame(void)
{
    uint32_t cycles = 20000 + next_random() % board_option("spread", 30000);

    if (next_random() % 30 == 0)
        cycles *= 40;
    npuprof_region_begin(&profiler, NPUPROF_KIND_PHASE, "frame", NPUPROF_NO_INDEX);
    npuprof_region_begin(&profiler, NPUPROF_KIND_PHASE, "camera", NPUPROF_NO_INDEX);
    board_device()->spend = cycles;
    npuprof_region_end(&profiler);
    npuprof_region_begin(&profiler, NPUPROF_KIND_INFERENCE, "detector", NPUPROF_NO_INDEX);
    board_run_model(board_settings()->models);
    npuprof_region_end(&profiler);
    npuprof_region_end(&profiler);
    if (board_option("truth", 0))
        printf("camera %u\n", (unsigned)cycles);
}

static void flush(void)
{
    if (!board_option("steps", 0)) {
        board_check(npuprof_flush(&profiler), "npuprof_flush");
        return;
    }
    while (board_check(npuprof_flush_step(&profiler, write_to_small_channel, NULL), "a step"))
        if (board_option("busy", 0))
            run_frame();
}

int main(void)
{
    const struct board_settings *settings = board_settings();
    struct npuprof_config config = board_config(0);
    uint32_t flush_every = board_option("flush-every", settings->inferences);

    memory_bytes = board_option("memory", 0);
    if (memory_bytes) {
        memory = calloc(memory_bytes, 1);
        config.port.write = write_to_memory;
    }
    if (settings->mode == BOARD_MODE_SAMPLED)
        config.mode = NPUPROF_SAMPLED;
    board_check(npuprof_init(&profiler, &config), "npuprof_init");
    npuprof_ethosu_attach(board_driver(0), &profiler);
    if (board_option("percentiles", 1))
        npuprof_keep_percentiles(&profiler);
    for (uint32_t frame = 1; frame <= settings->inferences; frame++) {
        run_frame();
        if (frame % flush_every == 0)
            flush();
    }
    for (size_t i = 0; i < memory_bytes; i++)
        printf("%02x", ((const uint8_t *)memory)[i]);
    printf("\n");
    return 0;
}
