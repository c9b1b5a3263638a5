/* The self-test, for a program whose context belongs to an adapter. */
#include "adapter.h"

#if NPUPROF_ENABLE

static uint32_t program_time(const struct npuprof *profiler)
{
    (void)profiler;
    return npuprof_adapter_now();
}

int npuprof_adapter_self_test(const struct npuprof_test_model *model)
{
    static const struct npuprof_listener listener;
    struct npuprof *profiler = npuprof_adapter_context(0);

    if (!model->infer)
        return NPUPROF_ERROR_CONFIG;
    npuprof_adapter_start();
    const struct npuprof_listener *before = npuprof_adapter.listener;

    if (!before)
        npuprof_adapter_listen(&listener);
    if (!profiler->config.registers)
        model->infer(model->context); /* the first job binds the context, and may make it anew */
    profiler->config.port.write = npuprof_settings.config.port.write;
    int result = npuprof_self_test_at(profiler, model, program_time);
    npuprof_adapter_listen(before);
    return result;
}

#endif
