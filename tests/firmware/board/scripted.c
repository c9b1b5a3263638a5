/* Follows --set script=TEXT, one character at a time:
 *
 *     a b c    run that model              A B C    the same, in an inference region of its name
 *     1 2 3    run that many streams of the first model, and give the inference up
 *     #0 #1    run just that stream of the first model, as a loop or a branch would
 *     ( )      begin and end an inference region
 *     |        flush
 *
 * With --set one-arena=1 the models share an arena, and with one-buffer=1 each stream is loaded
 * into the same memory before it runs. */
#include <string.h>

#include "board.h"
#include "npuprof_ethosu.h"

#define BUFFER_BYTES 16384

static struct npuprof profiler;

void board_timer_handler(void)
{
    npuprof_sample(&profiler);
}

static void run(const struct board_model *model, uint32_t skipped, uint32_t streams)
{
    static _Alignas(16) uint8_t buffer[BUFFER_BYTES];

    for (uint32_t i = 0; i < model->step_count && streams; i++) {
        struct board_step step = model->steps[i];

        if (!step.stream)
            continue;
        if (skipped) {
            skipped--;
            continue;
        }
        struct board_stream stream = *step.stream;
        if (board_option("one-arena", 0))
            stream.base_addr[1] = stream.base_addr[2] = (uintptr_t)board_settings()->models->arena;
        if (board_option("one-buffer", 0) && stream.payload_bytes <= sizeof buffer)
            stream.payload = memcpy(buffer, stream.payload, stream.payload_bytes);
        step.stream = &stream;
        streams = board_run_step(&step) < 0 ? 0 : streams - 1;
    }
}

int main(void)
{
    const struct board_model *models = board_settings()->models;
    struct npuprof_config config = board_config(0);

    if (board_settings()->mode == BOARD_MODE_SAMPLED)
        config.mode = NPUPROF_SAMPLED;
    board_check(npuprof_init(&profiler, &config), "npuprof_init");
    board_check(npuprof_ethosu_attach(board_driver(0), &profiler), "npuprof_ethosu_attach");
    for (const char *at = board_text_option("script", ""); *at; at++) {
        if (*at == '|') {
            board_check(npuprof_flush(&profiler), "npuprof_flush");
        } else if (*at == '#') {
            run(models, (uint32_t)(*++at - '0'), 1);
        } else if (*at == '(') {
            npuprof_region_begin(&profiler, NPUPROF_KIND_INFERENCE, "inference", 0);
        } else if (*at == ')') {
            npuprof_region_end(&profiler);
        } else if (*at >= 'a') {
            run(&models[*at - 'a'], 0, UINT32_MAX);
        } else if (*at >= 'A') {
            npuprof_region_begin(&profiler, NPUPROF_KIND_INFERENCE, models[*at - 'A'].name, 0);
            run(&models[*at - 'A'], 0, UINT32_MAX);
            npuprof_region_end(&profiler);
        } else {
            run(models, 0, (uint32_t)(*at - '0'));
        }
    }
    return -npuprof_flush(&profiler);
}
