/* Console logs: line cutting and every dialect. Pieces of any size must read as the whole does. */
#include "support.h"

#include "input/log/log.h"

static GPtrArray *read_in_pieces(const uint8_t *data, size_t size, size_t piece)
{
    static char *events[] = {"MAC_ACTIVE", "-", "NPU_IDLE", NULL};
    const struct input_options options = {.npu = {NPU_U55, 0}, .events = events};
    g_autoptr(Log) log = log_new("input", &options, NULL);
    GPtrArray *runs = runs_new();
    GError *error = NULL;

    for (size_t at = 0; at < size; at += piece)
        log_feed(log, (const char *)data + at, MIN(piece, size - at));
    fuzz_outcome(log_finish(log, runs, &error), &error);
    return runs;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) whole = read_in_pieces(data, size, size);
    g_autoptr(GPtrArray) pieces = read_in_pieces(data, size, 1 + size % 13);

    g_assert_cmpuint(whole->len, ==, pieces->len);
    for (guint i = 0; i < whole->len; i++) {
        const struct run *a = whole->pdata[i], *b = pieces->pdata[i];

        g_assert_cmpfloat(known_or(a->npu_cycles, -1), ==, known_or(b->npu_cycles, -1));
        g_assert_cmpuint(a->findings->len, ==, b->findings->len);
    }
    if (whole->len)
        fuzz_report(whole, fuzz_model(), size);
    fuzz_load(data, size, NULL);
    return 0;
}
