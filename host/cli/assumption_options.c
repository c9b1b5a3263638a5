#include "cli/assumption_options.h"

#include <string.h>

#include "base/files_read.h"

/* A clock below this was meant in MHz. */
#define MIN_HZ 1e4

struct unit {
    const char *name; /* in any letter case */
    double scale;
};

static const struct unit clock_units[] = {
    {"", 1}, {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"M", 1e6}, {"GHz", 1e9}, {"G", 1e9}, {0},
};
static const struct unit per_cycle_units[] = {{"B/cycle", 1}, {"bytes/cycle", 1}, {0}};
static const struct unit per_second_units[] = {
    {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"MiB/s", 1 << 20}, {"GiB/s", 1 << 30}, {0},
};
/* Memory comes in powers of two, however its size is spelt. */
static const struct unit size_units[] = {
    {"", 1},         {"B", 1},         {"K", 1 << 10},
    {"KB", 1 << 10}, {"KiB", 1 << 10}, {"M", 1 << 20},
    {"MB", 1 << 20}, {"MiB", 1 << 20}, {0},
};
static const struct unit millisecond_units[] = {
    {"us", 1e-3}, {"\xc2\xb5s", 1e-3}, {"ms", 1}, {"s", 1e3}, {0},
};

static const char *const speed_flags[PORT_COUNT] = {"--sram-speed", "--external-speed"};

/* 0 unless the text is a positive number and one of the units. */
static double quantity(const char *text, const struct unit *units)
{
    char *end;
    double number = g_ascii_strtod(text, &end);

    end += strspn(end, " ");
    for (const struct unit *unit = units; unit->name; unit++)
        if (g_ascii_strcasecmp(end, unit->name) == 0 && number > 0 && known(number * unit->scale))
            return number * unit->scale;
    return 0;
}

static bool read_clock(const char *flag, const char *text, double *hz, GError **error)
{
    if (text && (*hz = quantity(text, clock_units)) < MIN_HZ)
        return fail(error, "%s %s: expected a frequency, such as 400MHz", flag, text);
    return true;
}

static bool read_speed(const char *flag, const char *text, struct speed *speed, GError **error)
{
    if (!text)
        return true;
    *speed = (struct speed){quantity(text, per_cycle_units), quantity(text, per_second_units)};
    if (g_str_has_suffix(text, "Mb/s") || g_str_has_suffix(text, "Gb/s"))
        return fail(error, "%s %s: give bytes, not bits, as in 200MB/s", flag, text);
    if (speed->bytes_per_cycle + speed->bytes_per_second == 0)
        return fail(error, "%s %s: expected a speed with its unit, such as 200MB/s or 0.5B/cycle",
                    flag, text);
    return true;
}

void assumption_options_add(struct assumption_options *options, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"npu-clock", 0, 0, G_OPTION_ARG_STRING, &options->npu_clock,
         "The NPU's clock, such as 400MHz", "CLOCK"},
        {"cpu-clock", 0, 0, G_OPTION_ARG_STRING, &options->cpu_clock, "The CPU's clock", "CLOCK"},
        {"external-speed", 0, 0, G_OPTION_ARG_STRING, &options->speeds[PORT_EXTERNAL],
         "The most that flash or DRAM delivers: 200MB/s, 0.5B/cycle", "SPEED"},
        {"sram-speed", 0, 0, G_OPTION_ARG_STRING, &options->speeds[PORT_SRAM], "The same for SRAM",
         "SPEED"},
        {"vela-config", 0, 0, G_OPTION_ARG_FILENAME, &options->vela_config,
         "A vela.ini to take the clock and speeds from", "INI"},
        {"system-config", 0, 0, G_OPTION_ARG_STRING, &options->system_config,
         "Which of its system configurations", "NAME"},
        {"sram-budget", 0, 0, G_OPTION_ARG_STRING, &options->sram_budget,
         "SRAM that is free for weights, such as 512KiB", "SIZE"},
        {"target-latency", 0, 0, G_OPTION_ARG_STRING, &options->target_latency,
         "Say whether an inference can take this long: 25ms", "TIME"},
        {0},
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

bool assumption_options_resolve(const struct assumption_options *options,
                                struct assumptions *assumptions, GError **error)
{
    *assumptions = (struct assumptions){0};
    if (!read_clock("--npu-clock", options->npu_clock, &assumptions->npu_hz, error) ||
        !read_clock("--cpu-clock", options->cpu_clock, &assumptions->cpu_hz, error))
        return false;
    for (enum port port = 0; port < PORT_COUNT; port++)
        if (!read_speed(speed_flags[port], options->speeds[port], &assumptions->speeds[port],
                        error))
            return false;
    if (options->sram_budget &&
        (assumptions->sram_budget_bytes = quantity(options->sram_budget, size_units)) < 1024)
        return fail(error, "--sram-budget %s: expected a size of 1KiB or more, such as 512KiB",
                    options->sram_budget);
    if (options->target_latency && (assumptions->target_milliseconds =
                                        quantity(options->target_latency, millisecond_units)) == 0)
        return fail(error, "--target-latency %s: expected a time with its unit, such as 25ms",
                    options->target_latency);
    if (options->system_config && !options->vela_config)
        return fail(error, "--system-config names a section of a vela.ini: add --vela-config");
    if (options->vela_config)
        files_read_add(options->vela_config);
    return !options->vela_config || vela_config_read(options->vela_config, options->system_config,
                                                     &assumptions->vela, error);
}

void assumption_options_clear(struct assumption_options *options)
{
    g_free(options->npu_clock);
    g_free(options->cpu_clock);
    for (enum port port = 0; port < PORT_COUNT; port++)
        g_free(options->speeds[port]);
    g_free(options->vela_config);
    g_free(options->system_config);
    g_free(options->sram_budget);
    g_free(options->target_latency);
}
