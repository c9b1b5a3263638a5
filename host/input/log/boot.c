/* Where one boot of a program ends and the next begins. */
#include "input/log/reader.h"

void log_end_program(struct log *log)
{
    struct core *core = log->core;

    for (enum family family = 0; family < FAMILY_COUNT; family++)
        block_close(log, family);
    states_end(&core->states);
    *core = (struct core){.name = core->name, .setting.origin = core->setting.origin};
}

void log_restart(struct log *log)
{
    log_end_program(log);
    log_drop_echoes(log);
    log->flushes_before_start = capture_reader_progress(log->capture).flushes;
    log->found_before_start = log->found->len;
}
