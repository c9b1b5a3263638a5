#include "platform/terminal.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct terminal terminal_of(int descriptor)
{
    struct winsize size;

    if (!isatty(descriptor))
        return (struct terminal){0};
    return (struct terminal){
        .present = true,
        .takes_escapes = g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .columns = ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0,
    };
}
