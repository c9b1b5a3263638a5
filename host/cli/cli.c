#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "gate/gate.h"
#include "platform/terminal.h"

void cli_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(message);
    g_autofree char *line = g_strconcat("npuprof: ", printable, "\n", NULL);
    if (terminal_of(STDOUT_FILENO).present)
        fflush(stdout); /* so that the line comes after what was printed */
    fputs(line, stderr);
}

enum status gate_conclude(const GPtrArray *checks)
{
    FOR_EACH (const struct check, check, checks)
        if (check->result != CHECK_PASSED)
            cli_say("gate failed: %s", check->message);
    return checks_passed(checks) ? STATUS_DONE : STATUS_GATE_FAILED;
}
