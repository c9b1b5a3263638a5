/* Lists of events, as the firmware library and --events take them. */
#include "support.h"

#include "firmware/src/registers.h"
#include "input/log/event_names.h"
#include "npuprof.h"

enum {
    REGISTER_WORDS = 2048,
    BUFFER_WORDS = 2048,
    LOG2_MACS = 8,
};

static void discard(void *context G_GNUC_UNUSED, const char *line G_GNUC_UNUSED, size_t length)
{
    g_assert_cmpuint(length, >, 0);
}

static void select_on_device(uint32_t product, const char *list)
{
    g_autofree uint32_t *registers = g_new0(uint32_t, REGISTER_WORDS);
    g_autofree uint64_t *buffer = g_new0(uint64_t, BUFFER_WORDS);
    const struct npuprof_config config = {
        .registers = registers,
        .buffer = buffer,
        .buffer_bytes = BUFFER_WORDS * sizeof *buffer,
        .port.write = discard,
    };
    struct npuprof profiler;

    registers[REG_CONFIG] = product << CONFIG_PRODUCT_SHIFT | LOG2_MACS;
    g_assert_cmpint(npuprof_init(&profiler, &config), ==, 0);
    g_assert_cmpint(npuprof_select_events(&profiler, list), !=, 0);
    npuprof_flush(&profiler);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *list = g_strndup((const char *)data, size);
    g_auto(GStrv) supplied = g_strsplit(list, ",", -1);
    struct event_names *names = event_names_new();
    GError *error = NULL;

    for (uint32_t product = NPUPROF_PRODUCT_U55; product <= NPUPROF_PRODUCT_U85; product++)
        select_on_device(product, list);
    fuzz_outcome(event_names_supply(names, supplied, &error), &error);
    event_names_free(names);
    return 0;
}
