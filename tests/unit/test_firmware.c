/* The firmware library's interface, through to the runs that its captures make. */
#include "rig.h"

#include "firmware/src/registers.h"
#include "format/capture.h"
#include "format/events.h"

#define AMPLE 65536
#define BYTES(sum) (sizeof(uint64_t) * NPUPROF_WORDS(sum))
#define TEST(name) static void name(void **unused G_GNUC_UNUSED)

static const struct run_region *region_at(const struct run *run, guint index)
{
    assert_true(index < length_of(run->regions));
    return run->regions->pdata[index];
}

static void inference(struct rig *rig, const char *name, const struct rig_payload *payload,
                      uint64_t cycles)
{
    npuprof_region_begin(&rig->profiler, NPUPROF_KIND_INFERENCE, name, NPUPROF_NO_INDEX);
    rig_job(rig, payload, cycles);
    npuprof_region_end(&rig->profiler);
}

TEST(a_bad_configuration_is_refused_and_then_nothing_happens)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);
    const struct rig_payload payload = rig_payload(1);
    struct npuprof_config config = rig->config;
    struct npuprof_totals totals;

    config.port.write = NULL;
    assert_int_equal(npuprof_init(&rig->profiler, &config), NPUPROF_ERROR_CONFIG);
    rig->config.buffer_bytes = NPUPROF_STREAM_BYTES(4) - 8;
    assert_int_equal(npuprof_init(&rig->profiler, &rig->config), NPUPROF_ERROR_FULL);
    rig->registers[REG_CONFIG] = 0;
    assert_int_equal(npuprof_init(&rig->profiler, &rig->config), NPUPROF_ERROR_NPU);

    inference(rig, "ignored", &payload, 1000);
    npuprof_model_changed(&rig->profiler);
    assert_int_equal(rig->pmu[PMU_CONTROL], 0);
    assert_int_equal(npuprof_pending(&rig->profiler), 0);
    assert_int_equal(npuprof_read_job(&rig->profiler, &totals), NPUPROF_ERROR_NONE);
    assert_int_equal(npuprof_select_events(&rig->profiler, "memory"), NPUPROF_ERROR_CONFIG);
    assert_int_equal(npuprof_flush(&rig->profiler), NPUPROF_ERROR_CONFIG);
}

TEST(an_event_that_the_npu_lacks_changes_nothing)
{
    static const char *const refused[] = {"SRAM_RD_DATA_BEAT_RECEIVED", "MAC_ACTIVE,nonsense",
                                          "MAC_ACTIVE:weights", "AXI0_RD_DATA_BEAT_RECEIVED:x"};
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);
    const struct rig_payload payload = rig_payload(1);

    assert_int_equal(npuprof_select_events(&rig->profiler, " ethosu_pmu_ao_active, WD_ACTIVE"), 1);
    rig_job(rig, &payload, 1000);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_int_equal(npuprof_select_events(&rig->profiler, refused[i]), NPUPROF_ERROR_EVENT);

    g_autoptr(Run) run = rig_flush(rig);
    assert_int_equal(run->counters.count, 2);
    assert_figure(counters_get(&run->counters, "AO_ACTIVE"),
                  rig_count(NPUPROF_EVENT_AO_ACTIVE, 1000));
}

TEST(the_default_events_are_the_default_preset)
{
    static const uint32_t npus[] = {RIG_U55, RIG_U85};
    const struct rig_payload payload = rig_payload(1);

    for (size_t i = 0; i < G_N_ELEMENTS(npus); i++) {
        g_autoptr(Rig) rig = rig_new(npus[i], NPUPROF_TOTALS, AMPLE);
        struct npuprof_totals unnamed, named;

        memset(&unnamed, 0, sizeof unnamed); /* their padding is compared too */
        memset(&named, 0, sizeof named);
        rig_job(rig, &payload, 1000);
        assert_int_equal(npuprof_read_job(&rig->profiler, &unnamed), 0);
        assert_int_equal(npuprof_select_events(&rig->profiler, "basic"), 1);
        rig_job(rig, &payload, 1000);
        assert_int_equal(npuprof_read_job(&rig->profiler, &named), 0);
        assert_memory_equal(&unnamed, &named, sizeof named);
        assert_int_equal(named.npu_cycles, 1000);
        assert_int_equal(named.idle_cycles, RIG_IDLE_CYCLES);
    }
}

TEST(regions_nest_and_keep_their_least_and_most)
{
    g_autoptr(Rig) rig = rig_new(RIG_U85, NPUPROF_TOTALS, AMPLE);
    const struct rig_payload payload = rig_payload(1);

    for (uint64_t cycles = 1000; cycles <= 3000; cycles += 1000) {
        npuprof_region_begin(&rig->profiler, NPUPROF_KIND_PHASE, "prompt", 0);
        inference(rig, "token", &payload, cycles);
        rig->clock += 50;
        inference(rig, "token", &payload, cycles);
        assert_int_equal(npuprof_flush(&rig->profiler), NPUPROF_ERROR_BUSY);
        npuprof_region_end(&rig->profiler);
        assert_int_equal(npuprof_flush(&rig->profiler), 0);
    }
    npuprof_region_end(&rig->profiler);

    g_autoptr(Run) run = rig_flush(rig);
    const struct run_region *prompt = region_at(run, 0), *token = region_at(run, 1);
    assert_figure(run->inferences, 6);
    assert_int_equal(token->parent, 0);
    assert_figure(token->npu_min, 1000);
    assert_figure(prompt->count, 3);
    assert_figure(prompt->npu_cycles, 12000);
    assert_figure(prompt->npu_min, 2000);
    assert_figure(prompt->npu_max, 6000);
    assert_figure(prompt->cpu_min, 4050);
    assert_figure(prompt->cpu_max, 12050);
    assert_figure(counters_get(&prompt->counters, "WD_ACTIVE"), 12000 / 5);
    assert_finding(run, FINDING_UNPAIRED_REGION);
}

TEST(sums_pass_two_to_the_thirty_two)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_SAMPLED, AMPLE);
    const struct rig_payload payload = rig_payload(1);
    const uint64_t cycles = 240000000, jobs = 400;

    npuprof_region_begin(&rig->profiler, NPUPROF_KIND_PHASE, "long", 0);
    for (uint64_t i = 0; i < jobs; i++)
        rig_job(rig, &payload, cycles);
    npuprof_region_end(&rig->profiler);

    g_autoptr(Run) run = rig_flush(rig);
    const GArray *kernels = ((const struct run_stream *)run->streams->pdata[0])->kernel_sums;
    assert_figure(run->npu_cycles, jobs * cycles);
    assert_figure(region_at(run, 0)->cpu_max, 2 * jobs * cycles);
    assert_figure(counters_get(&run->counters, "MAC_ACTIVE"), jobs * cycles / 8);
    assert_figure(g_array_index(kernels, struct kernel_sums, 2).dwell,
                  jobs * cycles / RIG_KERNELS / 2);
}

TEST(one_job_passes_two_to_the_thirty_two)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);
    const struct rig_payload payload = rig_payload(1);

    inference(rig, "long", &payload, 0x100000000 - 5);
    inference(rig, "long", &payload, 0x100000000 + 5);

    g_autoptr(Run) run = rig_flush(rig);
    assert_figure(run->npu_cycles, 0x200000000);
    assert_figure(region_at(run, 0)->npu_max, 0x100000000 + 5);
    assert_false(known(((const struct run_stream *)run->streams->pdata[0])->npu_min));
    assert_false(known(run->cpu_wait_cycles));
    assert_false(known(run->cpu_cycles));
}

TEST(stopping_never_cuts_an_inference)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);
    const struct rig_payload payload = rig_payload(1);

    inference(rig, "dropped by the start", &payload, 7);
    assert_int_equal(npuprof_start(&rig->profiler, NPUPROF_TOTALS), 0);
    npuprof_region_begin(&rig->profiler, NPUPROF_KIND_INFERENCE, "kept", 0);
    rig_job(rig, &payload, 1000);
    npuprof_stop(&rig->profiler);
    rig_job(rig, &payload, 1000);
    npuprof_region_end(&rig->profiler);
    inference(rig, "after the stop", &payload, 7);

    g_autoptr(Run) run = rig_flush(rig);
    assert_figure(run->inferences, 1);
    assert_figure(run->npu_cycles, 2000);
    assert_int_equal(run->findings->len, 0);
}

static void assert_two_models(struct rig *rig)
{
    assert_int_equal(npuprof_flush(&rig->profiler), 0);

    g_autoptr(GPtrArray) runs = rig_read(rig->console->str, rig->console->len);
    assert_int_equal(length_of(runs), 2);
    for (guint i = 0; i < 2; i++) {
        const struct run *run = runs->pdata[i];

        assert_int_equal(run->findings->len, 0);
        assert_figure(run->npu_cycles, 3000 + 3 * i);
    }
}

TEST(models_loaded_into_one_buffer_are_told_apart)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, BYTES(2 * NPUPROF_STREAM_BYTES(4)));
    struct rig_payload payload;

    for (uint32_t i = 0; i < 6; i++) {
        npuprof_model_changed(&rig->profiler);
        payload = rig_payload(i % 2);
        rig_job(rig, &payload, 1000 + i % 2);
    }

    assert_two_models(rig);
}

TEST(models_loaded_unannounced_are_told_apart)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);
    struct rig_payload payload;

    for (uint32_t i = 0; i < 6; i++) {
        payload = rig_payload(i % 2);
        rig_job(rig, &payload, 1000 + i % 2);
    }
    payload = rig_payload(2); /* loaded, and never run */

    assert_two_models(rig);
}

/* The first job of the second model is lost, since it began as one of the first. */
TEST(a_model_that_the_fingerprint_misses_is_known_by_its_time)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);
    struct rig_payload payload = rig_payload(1);

    for (uint32_t i = 0; i < 8; i++) {
        payload.words[2] ^= 1 << 16;
        rig_job(rig, &payload, 1000 + i % 2 * 500);
    }
    assert_int_equal(npuprof_flush(&rig->profiler), 0);

    g_autoptr(GPtrArray) runs = rig_read(rig->console->str, rig->console->len);
    assert_int_equal(length_of(runs), 2);
    assert_figure(((const struct run *)runs->pdata[0])->npu_cycles, 4 * 1000);
    assert_figure(((const struct run *)runs->pdata[1])->npu_cycles, 3 * 1500);
}

TEST(a_model_like_another_in_fingerprint_and_time_is_reported)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);
    struct rig_payload payload = rig_payload(1);

    rig_job(rig, &payload, 1000);
    payload.words[2] += 1 << 16;
    rig_job(rig, &payload, 1000);

    g_autoptr(Run) run = rig_flush(rig);
    assert_finding(run, FINDING_MODEL_CHANGED);
}

TEST(the_size_macros_suffice_and_any_less_is_reported)
{
    const size_t needed =
        BYTES(NPUPROF_SAMPLED_BYTES(RIG_KERNELS, 8) * 2 + NPUPROF_REGION_BYTES(8));
    const struct rig_payload first = rig_payload(1), second = rig_payload(2);

    for (size_t bytes = needed; bytes >= BYTES(NPUPROF_STREAM_BYTES(8) + 16); bytes -= 8) {
        g_autoptr(Rig) rig = rig_new(RIG_U85, NPUPROF_SAMPLED, bytes);

        npuprof_region_begin(&rig->profiler, NPUPROF_KIND_INFERENCE, "both", 0);
        rig_job(rig, &first, 12000);
        rig_job(rig, &second, 24000);
        npuprof_region_end(&rig->profiler);

        g_autoptr(Run) run = rig_flush(rig);
        bool is_whole = run->samples_kept == 4 * RIG_KERNELS && length_of(run->regions) == 1;
        assert_figure(run->npu_cycles, 36000);
        assert_true(is_whole || bytes < needed);
        assert_true(is_whole == !(findings_find(run->findings, FINDING_BUFFER_FULL) ||
                                  findings_find(run->findings, FINDING_KERNELS_PENDING)));
    }
}

TEST(a_full_buffer_asks_for_the_tables_of_all_its_streams)
{
    const struct rig_payload payloads[] = {rig_payload(0), rig_payload(1)};
    const size_t table = NPUPROF_SAMPLED_BYTES(RIG_KERNELS, 4) - NPUPROF_STREAM_BYTES(4);
    size_t bytes = BYTES(2 * NPUPROF_STREAM_BYTES(4) + 24);

    for (int build = 0; build < 2; build++) {
        g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_SAMPLED, bytes);

        for (int job = 0; job < 30; job++)
            inference(rig, "any", &payloads[job % 2], 12000);
        uint32_t wanted = rig->profiler.stats[NPUPROF_STAT_BYTES_WANTED];
        g_autoptr(Run) run = rig_flush(rig);
        assert_true(!findings_find(run->findings, FINDING_BUFFER_FULL) == (build == 1));
        assert_true(wanted <= 2 * table + NPUPROF_REGION_BYTES(4));
        bytes += wanted;
    }
}

/* Whatever the order of models, flushes and failures, each event is scaled from its own turns. */
TEST(random_programs_keep_exact_totals)
{
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Rig) rig = rig_new(seed % 2 ? RIG_U85 : RIG_U55,
                                     seed % 3 ? NPUPROF_TOTALS : NPUPROF_SAMPLED, AMPLE);
        const struct rig_payload payloads[] = {rig_payload(0), rig_payload(1), rig_payload(2)};
        static const char *const names[] = {"0", "1", "2"};
        uint64_t cycles[3] = {0}, macs[3] = {0};

        rig->clock = g_rand_int(random);
        assert_true(npuprof_select_events(&rig->profiler, seed % 5 ? "basic" : "bottleneck") > 0);
        for (int step = 0; step < 60 || npuprof_pending(&rig->profiler); step++) {
            int stream = g_rand_int_range(random, 0, 3), action = g_rand_int_range(random, 0, 12);

            npuprof_region_begin(&rig->profiler, NPUPROF_KIND_INFERENCE, names[stream], 0);
            if (action < 2)
                rig_begin(rig, &payloads[stream]);
            if (action == 0)
                npuprof_job_end(&rig->profiler, false);
            rig_job(rig, &payloads[stream], 5040 * (uint64_t)(stream + 1));
            cycles[stream] += 5040 * (uint64_t)(stream + 1);
            macs[stream] += rig_count(NPUPROF_EVENT_MAC_ACTIVE, 5040 * (uint64_t)(stream + 1));
            npuprof_region_end(&rig->profiler);
            if (action == 2)
                assert_int_equal(npuprof_flush(&rig->profiler), 0);
        }

        assert_int_equal(npuprof_flush(&rig->profiler), 0);
        g_autoptr(GPtrArray) runs = rig_read(rig->console->str, rig->console->len);
        assert_int_equal(length_of(runs), 3);
        FOR_EACH (const struct run, run, runs) {
            int stream = region_at(run, 0)->name[0] - '0';

            assert_figure(run->npu_cycles, cycles[stream]);
            assert_figure(run->cpu_wait_cycles, 2 * cycles[stream]);
            assert_figure(region_at(run, 0)->npu_cycles, cycles[stream]);
            assert_figure(counters_get(&run->counters, "MAC_ACTIVE"), macs[stream]);
        }
    }
}

/* The second copy of a record has a higher line number, which may have more digits. */
TEST(both_copies_of_a_long_name_agree)
{
    g_autofree char *name = g_strnfill(300, 'n');
    const struct rig_payload payload = rig_payload(1);

    for (uint32_t lines_before = 0; lines_before < 16; lines_before++) {
        g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_TOTALS, AMPLE);

        name[lines_before] = '\t'; /* one digit, where a letter has two */
        for (uint32_t i = 0; i < lines_before; i++) {
            npuprof_region_begin(&rig->profiler, NPUPROF_KIND_PHASE, "phase", i);
            npuprof_region_end(&rig->profiler);
        }
        inference(rig, name, &payload, 1000);
        struct run *run = rig_flush(rig);
        assert_true(run->npu_cycles == 1000);
        run_free(run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_configuration_is_refused_and_then_nothing_happens),
        cmocka_unit_test(an_event_that_the_npu_lacks_changes_nothing),
        cmocka_unit_test(the_default_events_are_the_default_preset),
        cmocka_unit_test(regions_nest_and_keep_their_least_and_most),
        cmocka_unit_test(sums_pass_two_to_the_thirty_two),
        cmocka_unit_test(one_job_passes_two_to_the_thirty_two),
        cmocka_unit_test(stopping_never_cuts_an_inference),
        cmocka_unit_test(models_loaded_into_one_buffer_are_told_apart),
        cmocka_unit_test(models_loaded_unannounced_are_told_apart),
        cmocka_unit_test(a_model_that_the_fingerprint_misses_is_known_by_its_time),
        cmocka_unit_test(a_model_like_another_in_fingerprint_and_time_is_reported),
        cmocka_unit_test(the_size_macros_suffice_and_any_less_is_reported),
        cmocka_unit_test(a_full_buffer_asks_for_the_tables_of_all_its_streams),
        cmocka_unit_test(both_copies_of_a_long_name_agree),
        cmocka_unit_test(random_programs_keep_exact_totals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
