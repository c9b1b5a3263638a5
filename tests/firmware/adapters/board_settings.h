/* Lets one image serve many tests, by taking the adapter's settings from the command line. */
#ifndef ADAPTER_BOARD_SETTINGS_H
#define ADAPTER_BOARD_SETTINGS_H

#include "board.h"
#include "npuprof_adapter.h"

/* The board's C library prints no 64-bit numbers. */
struct digits {
    char text[21];
};

static inline struct digits decimal(uint64_t number)
{
    struct digits digits = {{0}};
    size_t length = 1;

    for (uint64_t rest = number / 10; rest; rest /= 10)
        length++;
    for (; length > 0; length--, number /= 10)
        digits.text[length - 1] = (char)('0' + number % 10);
    return digits;
}

static inline void take_board_settings(void)
{
#ifndef DEFAULT_SETTINGS
    const struct board_settings *settings = board_settings();

    if (!NPUPROF_ENABLE)
        return;
    if (settings->mode == BOARD_MODE_TOTALS)
        npuprof_settings.config.mode = NPUPROF_TOTALS;
    if (settings->events)
        npuprof_settings.events = settings->events;
    npuprof_settings.config.buffer_bytes =
        board_option("buffer", npuprof_settings.config.buffer_bytes);
    npuprof_settings.text_report = board_option("text", 1);
    npuprof_settings.capture = board_option("capture", 1);
    npuprof_settings.auto_flush = board_option("auto-flush", 1);
#endif
}

#endif
