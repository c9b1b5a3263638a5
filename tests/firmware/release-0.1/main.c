/* A program written against release 0.1, using all of the core that is for applications. It must
 * go on building and working, so change only what it asks of the test board. */
#include "board.h"
#include "npuprof_ethosu.h"
#include "npuprof_isolated.h"

#define COUNTERS 4
#define BUFFER_BYTES                                                                               \
    (3 * NPUPROF_STREAM_BYTES(COUNTERS) + 8 * NPUPROF_REGION_BYTES(COUNTERS) +                     \
     3 * NPUPROF_SAMPLED_BYTES(8, 2 * NPUPROF_MAX_COUNTERS) +                                      \
     3 * NPUPROF_ISOLATED_BYTES(16, COUNTERS))
#define EXPECT(condition) board_check((condition) ? 0 : -1, #condition)

static struct npuprof profiler;
static uint64_t buffer[NPUPROF_WORDS(BUFFER_BYTES)];
static uint64_t workspace[NPUPROF_WORKSPACE_WORDS];

void ethosu_inference_begin(struct ethosu_driver *drv, void *user_arg)
{
    (void)user_arg;
    npuprof_job_begin(&profiler, drv->job.custom_data_ptr, (size_t)drv->job.custom_data_size);
}

void ethosu_inference_end(struct ethosu_driver *drv, void *user_arg)
{
    (void)user_arg;
    npuprof_job_end(&profiler, npuprof_ethosu_succeeded(drv));
}

void board_timer_handler(void)
{
    npuprof_sample(&profiler);
}

static int run_model(void *context)
{
    (void)context;
    return board_run_model(&board_settings()->models[0]);
}

static void infer(void)
{
    npuprof_region_begin(&profiler, NPUPROF_KIND_PHASE, "phase", NPUPROF_NO_INDEX);
    npuprof_region_begin(&profiler, NPUPROF_KIND_INFERENCE, "inference", 0);
    npuprof_region_begin(&profiler, NPUPROF_KIND_COPY, "copy", 0);
    npuprof_count_copy(&profiler, NPUPROF_COPY_INPUT, 100);
    npuprof_count_copy(&profiler, NPUPROF_COPY_OUTPUT, 10);
    npuprof_region_end(&profiler);
    npuprof_region_begin(&profiler, NPUPROF_KIND_OPERATOR, "operator", 0);
    npuprof_region_begin(&profiler, NPUPROF_KIND_DELEGATE, "delegate", 0);
    EXPECT(run_model(NULL) == 0);
    for (int open = 4; open > 0; open--)
        npuprof_region_end(&profiler);
}

static void check_constants(void)
{
    EXPECT(NPUPROF_VERSION_MAJOR + NPUPROF_VERSION_MINOR + NPUPROF_VERSION_PATCH > 0);
    EXPECT(NPUPROF_ERROR_CONFIG == -1 && NPUPROF_ERROR_NPU == -2 && NPUPROF_ERROR_EVENT == -3);
    EXPECT(NPUPROF_ERROR_FULL == -4 && NPUPROF_ERROR_BUSY == -5 && NPUPROF_ERROR_NONE == -6);
    EXPECT(NPUPROF_CUT_DMA_APART == 0 && NPUPROF_CUT_KEEP_OVERLAP == 1);
}

static void measure_totals(void)
{
    struct npuprof_totals job;

    EXPECT(npuprof_select_events(&profiler, "NO_SUCH_EVENT") == NPUPROF_ERROR_EVENT);
    EXPECT(npuprof_select_events(&profiler, "MAC_ACTIVE") == 1);
    EXPECT(npuprof_read_job(&profiler, &job) == NPUPROF_ERROR_NONE);
    infer();
    EXPECT(npuprof_read_job(&profiler, &job) == 0);
    EXPECT(job.jobs == 1 && job.event_count == 1 && job.events[0] != 0 && !job.overflowed);
    EXPECT(job.counters[0] > 0 && job.counters[0] < job.npu_cycles && job.cpu_cycles > 0);
    EXPECT(job.has_idle && job.idle_cycles > 0);
    npuprof_stop(&profiler);
    infer();
    EXPECT(npuprof_flush(&profiler) == 0);
}

static void measure_layers(const struct npuprof_mode *mode)
{
    EXPECT(npuprof_start(&profiler, mode) == 0);
    do {
        infer();
        EXPECT(npuprof_flush(&profiler) == 0);
    } while (npuprof_pending(&profiler));
}

static int count_payload(void *count, const void *payload, size_t payload_bytes)
{
    *(size_t *)count += payload ? payload_bytes : 0;
    return 0;
}

int main(void)
{
    /* By position, as a C++ program before C++20 has to. */
    const struct npuprof_port port = {board_write, board_clock,  board_set_timer,
                                      board_lock,  board_unlock, NULL};
    const struct npuprof_config config = {
        board_config(0).registers,
        buffer,
        sizeof buffer,
        port,
        NPUPROF_TOTALS,
        1000,
        400000000,
        200000000,
        "release=0.1",
        true,
    };
    static const struct npuprof_isolation isolation = {
        &profiler, workspace, sizeof workspace, NPUPROF_CUT_DMA_APART, NULL, NULL,
    };
    const struct npuprof_test_model model = {
        run_model, NULL, (void *)board_settings()->models[0].arena, sizeof(uint64_t)};
    npuprof_run_payload *run = count_payload;
    size_t bytes_run = 0;

    check_constants();
    EXPECT(npuprof_init(&profiler, &config) == 0);
    EXPECT(npuprof_invoke(&isolation, buffer, 8, run, &bytes_run) == 0 && bytes_run == 8);
    npuprof_ethosu_isolate(&isolation);

    measure_totals();
    npuprof_model_changed(&profiler);
    measure_layers(NPUPROF_SAMPLED);
    measure_layers(NPUPROF_ISOLATED);
    EXPECT(npuprof_self_test(&profiler, &model) == 0);
    return 0;
}
