/* The library, sampled from a SysTick that the program already has, through asynchronous invokes.
 */
#include "board.h"
#include "npuprof_cortex_m.h"
#include "npuprof_ethosu.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)

static struct npuprof profiler;

void SysTick_Handler(void)
{
    npuprof_tick();
}

static void run_stream(const struct board_stream *stream)
{
    uint64_t bases[BOARD_REGIONS];
    size_t sizes[BOARD_REGIONS];

    for (uint32_t i = 0; i < stream->region_count; i++) {
        bases[i] = stream->base_addr[i];
        sizes[i] = stream->base_addr_size[i];
    }
    board_check(ethosu_invoke_async(board_driver(0), stream->payload, (int)stream->payload_bytes,
                                    bases, sizes, (int)stream->region_count, NULL),
                "ethosu_invoke_async");
    while (ethosu_wait(board_driver(0), false) == 1)
        board_wait();
}

int main(void)
{
    const struct board_settings *settings = board_settings();
    struct npuprof_config config = board_config(0);

    config.mode = NPUPROF_SAMPLED;
    config.port.set_timer = npuprof_tick_set_timer;
    config.port.context = &profiler;
    board_check(npuprof_init(&profiler, &config), "npuprof_init");
    board_check(npuprof_ethosu_attach(board_driver(0), &profiler), "npuprof_ethosu_attach");
    SYSTICK[1] = board_option("tick", 0) - 1;
    SYSTICK[0] = 7;
    for (uint32_t i = 0; i < settings->inferences; i++)
        run_stream(settings->models->steps->stream);
    return npuprof_flush(&profiler);
}
