/* The forecast's what-ifs, and its arithmetic under any values of the registers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib/gstdio.h>

#undef fail /* cmocka's; base/error.h has its own */

#include "base/figure.h"
#include "format/stream.h"
#include "model/cost/forecast.h"
#include "model/registers.h"

enum {
    U55_128 = 7,
    U65_512 = 1 << 28 | 9,
    U85_1024 = 2 << 28 | 10,
    HEADER_WORDS = 8,
    WEIGHT_BYTES = 32768,
};

#define SET(code, value) ((uint32_t)(value) << 16 | (code))
#define SET_WIDE(code, value) (COMMAND_HAS_PAYLOAD | (code)), (value)

/* A fully connected layer from 256 to 128 channels. */
static const uint32_t dense[] = {
    SET(REG_IFM_REGION, 1),
    SET(REG_OFM_REGION, 1),
    SET(REG_IFM_DEPTH, 255),
    SET(REG_OFM_DEPTH, 127),
    SET(REG_BLOCK_DEPTH, 127),
    SET_WIDE(REG_WEIGHT_BASE, 1024),
    SET_WIDE(REG_WEIGHT_BASE + 1, WEIGHT_BYTES),
    NPUPROF_OP_CONV,
};

static struct model *model_of(uint32_t config, const uint32_t *words, guint count)
{
    const uint32_t header[HEADER_WORDS] = {
        NPUPROF_COP1,
        NPUPROF_ACTION_CONFIG,
        config,
        0,
        NPUPROF_ACTION_PADDING,
        NPUPROF_ACTION_PADDING,
        NPUPROF_ACTION_PADDING,
        SET(NPUPROF_ACTION_STREAM, count + 1),
    };
    const uint32_t stop = SET(NPUPROF_OP_STOP, 0xffff);
    g_autoptr(GByteArray) payload = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;

    g_byte_array_append(payload, (const guint8 *)header, sizeof header);
    g_byte_array_append(payload, (const guint8 *)words, 4 * count);
    g_byte_array_append(payload, (const guint8 *)&stop, sizeof stop);
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    assert_true(g_file_set_contents_full(path, (const char *)payload->data, payload->len,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    struct model *model = model_open(&(struct model_files){.model = path}, &error);
    g_unlink(path);
    assert_string_equal(error ? error->message : "", "");
    return model;
}

static struct cost cost_of(const struct model *model, const struct scenario *scenario)
{
    g_autoptr(Forecast) forecast = forecast_new(model, scenario);

    return forecast->cost;
}

static void test_ranges_in_sram_move_their_part_of_the_weights(void **state)
{
    g_autoptr(Model) model = model_of(U55_128, dense, G_N_ELEMENTS(dense));
    struct scenario scenario = scenario_assumed(model);
    /* Only 1,024 and 4,096 bytes of these are the layer's. */
    const struct sram_range ranges[] = {
        {0, 0, 512}, {0, 512, 1536}, {0, 8192, 4096}, {0, 65536, 64}, {1, 0, 65536},
    };
    struct cost before = cost_of(model, &scenario);

    scenario.sram_ranges = ranges;
    scenario.sram_range_count = G_N_ELEMENTS(ranges);
    struct cost after = cost_of(model, &scenario);

    assert_int_equal(llround(before.read_bytes[PORT_EXTERNAL] - after.read_bytes[PORT_EXTERNAL]),
                     5120);
    assert_int_equal(llround(after.read_bytes[PORT_SRAM] - before.read_bytes[PORT_SRAM]), 5120);
    assert_true(after.cycles < before.cycles);
    assert_int_equal(cost_main_limit(&after), LIMIT_WEIGHTS);
    (void)state;
}

static void test_more_macs_help_only_once_the_memory_keeps_up(void **state)
{
    g_autoptr(Model) model = model_of(U55_128, dense, G_N_ELEMENTS(dense));
    struct scenario slow = scenario_assumed(model), slow_doubled = slow;

    slow_doubled.compute_speedup = 2;
    assert_true(cost_of(model, &slow_doubled).mac_cycles == cost_of(model, &slow).mac_cycles / 2);
    assert_true(cost_of(model, &slow_doubled).cycles > 0.99 * cost_of(model, &slow).cycles);
    for (enum port port = 0; port < PORT_COUNT; port++)
        slow.memories[port] = memory_ideal((struct npu){NPU_U55, 128}, port);
    assert_true(cost_of(model, &slow).cycles < 0.2 * cost_of(model, &slow_doubled).cycles);
    (void)state;
}

static void test_a_stream_that_branches_has_no_forecast(void **state)
{
    const uint32_t words[] = {NPUPROF_OP_CONV, NPUPROF_OP_BRANCH, 0};
    g_autoptr(Model) model = model_of(U85_1024, words, G_N_ELEMENTS(words));
    struct scenario scenario = scenario_assumed(model);

    assert_non_null(strstr(forecast_obstacle(model), "branch"));
    assert_null(forecast_new(model, &scenario));
    (void)state;
}

static void append_random_operation(GArray *words, GRand *random)
{
    static const uint16_t operations[] = {
        NPUPROF_OP_CONV,      NPUPROF_OP_DEPTHWISE, NPUPROF_OP_POOL,       NPUPROF_OP_ELEMENTWISE,
        NPUPROF_OP_DMA_START, NPUPROF_OP_DMA_WAIT,  NPUPROF_OP_KERNEL_WAIT};

    for (int i = 0; i < 16; i++) {
        uint32_t value = g_rand_int(random) >> g_rand_int_range(random, 0, 32);
        uint32_t bank = g_rand_int_range(random, 0, 4) ? 0 : 0x80;
        uint32_t narrow = SET(REG_PAD_TOP + bank + g_rand_int_range(random, 0, 0x34), value);
        const uint32_t wide[] = {SET_WIDE(bank + g_rand_int_range(random, 0, 0x37), value)};

        g_array_append_val(words, narrow);
        g_array_append_vals(words, wide, 2);
    }
    uint32_t word = SET(operations[g_rand_int_range(random, 0, G_N_ELEMENTS(operations))],
                        g_rand_int_range(random, 0, 12));
    g_array_append_val(words, word);
}

static void test_any_registers_give_figures_that_add_up(void **state)
{
    const uint32_t configs[] = {U55_128, U65_512, U85_1024};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 300; round++) {
        g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        double shared_out = 0;

        for (int i = 0; i < 20; i++)
            append_random_operation(words, random);
        g_autoptr(Model) model = model_of(configs[round % 3], (void *)words->data, words->len);
        struct scenario scenario = scenario_assumed(model);
        struct cost cost = cost_of(model, &scenario);

        for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
            assert_true(cost.cycles_by_limit[limit] >= 0);
            shared_out += cost.cycles_by_limit[limit];
        }
        assert_true(known(cost.cycles) && cost.cycles >= 0.999 * cost.mac_cycles);
        assert_true(fabs(shared_out - cost.cycles) <= 1e-6 * cost.cycles);
        for (enum port port = 0; port < PORT_COUNT; port++)
            assert_true(cost.read_bytes[port] >= 0 && cost.write_bytes[port] >= 0);
    }
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ranges_in_sram_move_their_part_of_the_weights),
        cmocka_unit_test(test_more_macs_help_only_once_the_memory_keeps_up),
        cmocka_unit_test(test_a_stream_that_branches_has_no_forecast),
        cmocka_unit_test(test_any_registers_give_figures_that_add_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
