/* The self-test, for a program whose context belongs to an adapter. */
#include "adapter.h"

#if NPUPROF_ENABLE

static uint32_t read_program_clock(void *context)
{
    (void)context;
    return (uint32_t)npuprof_adapter_now();
}

int npuprof_adapter_self_test(const struct npuprof_test_model *model)
{
    struct npuprof_listener listener = {0}; /* jobs are measured only while something listens */
    struct npuprof *profiler = npuprof_adapter_context(0);
    struct npuprof_port *port = &profiler->config.port;

    if (!model->infer)
        return NPUPROF_ERROR_CONFIG;
    npuprof_adapter_start(NULL);
    npuprof_adapter_listen(&listener);
    if (!profiler->config.registers)
        model->infer(model->context); /* the first job may make the context anew */

    /* The usual clock moves only when the adapter marks something, and the test marks its own. */
    uint32_t (*usual_clock)(void *) = port->cpu_clock;
    port->cpu_clock = usual_clock ? read_program_clock : NULL;
    int result = npuprof_self_test(profiler, model);
    port->cpu_clock = usual_clock;
    npuprof_adapter_forget(&listener);
    return result;
}

#endif
