/* The board's default image: an application that profiles its models. Its --set options:
 *
 *     flush-every=N      inferences; by default once at the end or, when isolated, after each
 *     until-done=1       infer until nothing is pending, in place of --inferences
 *     keep-overlap=1     isolated mode's other cut
 *     workspace-bytes=N  for isolated mode
 *     self-test=1        run the self-test on the first model, and nothing else
 */
#include <stdlib.h>

#include "board.h"
#include "npuprof_ethosu.h"
#include "npuprof_isolated.h"

static struct npuprof profiler;

void board_timer_handler(void)
{
    npuprof_sample(&profiler);
}

static void infer(const struct board_model *model)
{
    int result = 0;

    board_set_input(model);
    npuprof_region_begin(&profiler, NPUPROF_KIND_INFERENCE, model->name, 0);
    for (uint32_t i = 0; i < model->step_count && result == 0; i++) {
        npuprof_region_begin(&profiler, NPUPROF_KIND_OPERATOR, model->steps[i].type, i);
        result = board_run_step(&model->steps[i]);
        npuprof_region_end(&profiler);
    }
    npuprof_region_end(&profiler);
    if (result < 0)
        board_print("The inference failed.\n");
}

static void isolate(void)
{
    static struct npuprof_isolation isolation = {.profiler = &profiler};

    isolation.workspace_bytes =
        board_option("workspace-bytes", NPUPROF_WORKSPACE_WORDS * sizeof(uint64_t));
    isolation.workspace = malloc(isolation.workspace_bytes);
    if (board_option("keep-overlap", 0))
        isolation.cut = NPUPROF_CUT_KEEP_OVERLAP;
    isolation.driver = board_driver(0);
    npuprof_ethosu_isolate(&isolation);
}

static int run_model(void *model)
{
    return board_run_model(model);
}

static int self_test(const struct board_model *model)
{
    const struct npuprof_test_model test = {run_model, (void *)model, (void *)model->arena,
                                            sizeof(uint64_t)};

    isolate();
    int unproven = board_check(npuprof_self_test(&profiler, &test), "npuprof_self_test");
    board_print("Checks that did not pass: ");
    board_print_number((uint64_t)unproven);
    board_print("\n");
    return 0;
}

int main(void)
{
    const struct board_settings *settings = board_settings();
    struct npuprof_config config = board_config(0);
    bool is_isolated = settings->mode == BOARD_MODE_ISOLATED;
    bool until_done = board_option("until-done", 0);
    uint32_t flush_every = board_option("flush-every", is_isolated ? 1 : UINT32_MAX);

    if (settings->mode == BOARD_MODE_SAMPLED)
        config.mode = NPUPROF_SAMPLED;
    if (is_isolated) {
        config.mode = NPUPROF_ISOLATED;
        isolate();
    }
    board_check(npuprof_init(&profiler, &config), "npuprof_init");
    board_check(npuprof_ethosu_attach(board_driver(0), &profiler), "npuprof_ethosu_attach");
    board_check(npuprof_select_events(&profiler, settings->events), "npuprof_select_events");
    if (board_option("self-test", 0))
        return self_test(&settings->models[0]);

    for (uint32_t done = 1, is_last = false; !is_last; done++) {
        for (uint32_t i = 0; i < settings->model_count; i++)
            infer(&settings->models[i]);
        is_last = until_done ? !npuprof_pending(&profiler) : done == settings->inferences;
        if (done % flush_every == 0 || is_last)
            board_check(npuprof_flush(&profiler), "npuprof_flush");
    }
    return 0;
}
