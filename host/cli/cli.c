#include "cli/cli.h"

#include <stdio.h>

#include "base/text.h"

void cli_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(message);
    fprintf(stderr, "npuprof: %s\n", printable);
}
