/* A damaged capture gives the right result or says what was lost, and is never just different. */
#include "rig.h"

#include <string.h>

#define TEST(name) static void name(void **unused G_GNUC_UNUSED)
#define JOBS_PER_FLUSH 4

/* Everything in a run, as text: the totals, and what sampling adds to them. */
struct reading {
    GString *totals, *samples;
    bool admits_loss;
};

static void reading_clear(struct reading *reading)
{
    g_string_free(reading->totals, TRUE);
    g_string_free(reading->samples, TRUE);
}

typedef struct reading Reading;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static void describe_counters(GString *text, const struct counters *counters)
{
    for (size_t i = 0; i < counters->count; i++)
        g_string_append_printf(text, " %s=%.0f", counters->items[i].name, counters->items[i].value);
}

static void describe_stream(struct reading *reading, const struct run_stream *stream)
{
    g_string_append_printf(reading->totals, "\n%x %.0f %.0f %.0f", stream->hash, stream->npu_cycles,
                           stream->npu_min, stream->npu_max);
    for (guint i = 0; stream->kernel_sums && i < stream->kernel_sums->len; i++) {
        const struct kernel_sums *sums = &g_array_index(stream->kernel_sums, struct kernel_sums, i);

        g_string_append_printf(reading->samples, "%x@%u %.0f %.0f %.0f %.0f %.0f", stream->hash,
                               sums->offset, sums->jobs, sums->dwell, sums->enter, sums->leave,
                               sums->crossing);
        describe_counters(reading->samples, &sums->windows);
        g_string_append_c(reading->samples, '\n');
    }
}

static void describe_run(struct reading *reading, const struct run *run)
{
    g_string_append_printf(reading->totals, "%d %s %.0f %.0f %.0f %.0f", run->origin,
                           run_label(run, "board") ? run_label(run, "board") : "?", run->npu_hz,
                           run->inferences, run->npu_cycles, run->cpu_cycles);
    describe_counters(reading->totals, &run->counters);
    for (guint i = 0; i < length_of(run->streams); i++)
        describe_stream(reading, run->streams->pdata[i]);
    for (guint i = 0; i < length_of(run->regions); i++) {
        const struct run_region *region = run->regions->pdata[i];

        g_string_append_printf(reading->totals, "\n%s %.0f %.0f", region->name, region->cpu_cycles,
                               region->npu_cycles);
    }
    reading->admits_loss |= findings_find(run->findings, FINDING_CAPTURE_LOSS) ||
                            findings_find(run->findings, FINDING_LATE_START);
}

static struct reading read_text(const char *text, size_t length)
{
    g_autoptr(GPtrArray) runs = rig_read(text, length);
    struct reading reading = {g_string_new(NULL), g_string_new(NULL), runs == NULL};

    for (guint i = 0; i < length_of(runs); i++)
        describe_run(&reading, runs->pdata[i]);
    return reading;
}

static GString *capture(int flushes, uint64_t cycles)
{
    g_autoptr(Rig) rig = rig_new(RIG_U55, NPUPROF_SAMPLED, 65536);
    const struct rig_payload first = rig_payload(1), second = rig_payload(2);

    assert_int_equal(npuprof_select_events(&rig->profiler, "compute,memory"), 2);
    for (int flush = 0; flush < flushes; flush++) {
        for (int job = 0; job < JOBS_PER_FLUSH; job += 2) {
            npuprof_region_begin(&rig->profiler, NPUPROF_KIND_INFERENCE, "model", 0);
            rig_job(rig, &first, cycles);
            rig_job(rig, &second, 2 * cycles);
            npuprof_region_end(&rig->profiler);
        }
        assert_int_equal(npuprof_flush(&rig->profiler), 0);
    }
    return g_string_new(rig->console->str);
}

/* One bad byte never costs the totals, nor any kernel outside its own line. */
static void check_one_fault(const GString *damaged, const struct reading *whole)
{
    g_auto(Reading) reading = read_text(damaged->str, damaged->len);
    g_auto(GStrv) kernels = g_strsplit(reading.samples->str, "\n", -1);

    assert_string_equal(reading.totals->str, whole->totals->str);
    assert_true(reading.admits_loss || g_string_equal(reading.samples, whole->samples));
    assert_true(g_strv_length(kernels) > RIG_KERNELS + 1);
    for (char **kernel = kernels; *kernel; kernel++)
        assert_non_null(strstr(whole->samples->str, *kernel));
}

TEST(a_byte_dropped_changed_or_inserted_anywhere)
{
    static const char noise[] = {'0', 'z', '.', '@', '\n', ' ', '\0', '\033', (char)0xff};
    g_autoptr(GString) text = capture(1, 48000);
    g_auto(Reading) whole = read_text(text->str, text->len);

    assert_false(whole.admits_loss);
    for (gsize at = 0; at < text->len; at++) {
        g_autoptr(GString) dropped = g_string_erase(g_string_new(text->str), (gssize)at, 1);
        g_autoptr(GString) flipped = g_string_new(text->str);
        g_autoptr(GString) changed = g_string_new(text->str);
        g_autoptr(GString) inserted = g_string_new(text->str);

        flipped->str[at] = (char)(flipped->str[at] ^ 1 << at % 8);
        changed->str[at] = noise[at % sizeof noise];
        g_string_insert_c(inserted, (gssize)at, noise[at / 2 % sizeof noise]);
        check_one_fault(dropped, &whole);
        check_one_fault(flipped, &whole);
        check_one_fault(changed, &whole);
        check_one_fault(inserted, &whole);
    }
}

/* However much is missing, each job that is counted has its true cycles. */
static void check_means(const GString *text, double first_cycles, double later_cycles)
{
    g_autoptr(GPtrArray) runs = rig_read(text->str, text->len);

    for (guint i = 0; i < length_of(runs); i++) {
        const struct run *run = runs->pdata[i];
        double mean = run_mean(run, run->npu_cycles);

        assert_true(mean == 3 * first_cycles || mean == 3 * later_cycles);
    }
}

static bool same(const struct reading *a, const struct reading *b)
{
    return g_string_equal(a->totals, b->totals) && g_string_equal(a->samples, b->samples);
}

/* Counted in lines, whose length varies with the context's address. */
static GString *first_flush_of(const GString *text)
{
    g_autoptr(GString) alone = capture(1, 48000);
    const char *end = text->str;

    for (const char *at = alone->str; *at; at = strchr(at, '\n') + 1)
        end = strchr(end, '\n') + 1;
    return g_string_new_len(text->str, end - text->str);
}

TEST(cut_anywhere)
{
    g_autoptr(GString) text = capture(2, 48000);
    g_autoptr(GString) first_flush = first_flush_of(text);
    g_auto(Reading) whole = read_text(text->str, text->len);
    g_auto(Reading) half = read_text(first_flush->str, first_flush->len);

    for (gsize at = 1; at < text->len; at++) {
        g_autoptr(GString) start = g_string_new_len(text->str, (gssize)at);
        g_autoptr(GString) end = g_string_new(text->str + at);
        g_auto(Reading) head = read_text(start->str, start->len);
        g_auto(Reading) tail = read_text(end->str, end->len);
        bool between_flushes = at + 1 >= first_flush->len && at < first_flush->len + sizeof "@NP1";

        assert_true(head.admits_loss || same(&head, between_flushes ? &half : &whole));
        assert_true(tail.admits_loss);
        check_means(start, 48000, 48000);
        check_means(end, 48000, 48000);
    }
}

TEST(a_reboot_anywhere_starts_another_run)
{
    g_autoptr(GString) before = capture(1, 48000);
    g_autoptr(GString) after = capture(1, 72000);
    g_auto(Reading) whole = read_text(after->str, after->len);

    for (gsize at = 0; at <= before->len; at++) {
        g_autoptr(GString) text = g_string_new_len(before->str, (gssize)at);

        g_string_append(text, after->str);
        g_auto(Reading) reading = read_text(text->str, text->len);
        assert_true(g_str_has_suffix(reading.totals->str, whole.totals->str));
        assert_true(g_str_has_suffix(reading.samples->str, whole.samples->str));
        assert_true(reading.admits_loss || same(&reading, &whole) || at + 1 >= before->len);
        check_means(text, 48000, 72000);
    }
}

/* The end of one capture and the start of the next are both missing. */
TEST(two_captures_spliced_at_any_lines_are_never_mixed_unannounced)
{
    g_autoptr(GString) one = capture(1, 48000);
    g_autoptr(GString) two = capture(1, 72000);
    g_auto(Reading) whole_one = read_text(one->str, one->len);
    g_auto(Reading) whole_two = read_text(two->str, two->len);

    for (const char *cut = strchr(one->str, '\n'); cut[1]; cut = strchr(cut + 1, '\n')) {
        for (const char *rest = strchr(two->str, '\n'); rest[1]; rest = strchr(rest + 1, '\n')) {
            g_autoptr(GString) text = g_string_new_len(one->str, cut - one->str);

            g_string_append(text, rest);
            g_auto(Reading) reading = read_text(text->str, text->len);
            assert_true(reading.admits_loss || same(&reading, &whole_one) ||
                        same(&reading, &whole_two));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_byte_dropped_changed_or_inserted_anywhere),
        cmocka_unit_test(cut_anywhere),
        cmocka_unit_test(a_reboot_anywhere_starts_another_run),
        cmocka_unit_test(two_captures_spliced_at_any_lines_are_never_mixed_unannounced),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
