#include "platform/terminal.h"

#include <io.h>
#include <windows.h>

/* isatty will not do: it is true of NUL and of serial ports too. */
struct terminal terminal_of(int descriptor)
{
    HANDLE handle = (HANDLE)_get_osfhandle(descriptor);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode;

    if (!GetConsoleMode(handle, &mode))
        return (struct terminal){0};
    if (!GetConsoleScreenBufferInfo(handle, &screen)) /* the keyboard */
        return (struct terminal){.present = true};
    return (struct terminal){
        .present = true,
        .takes_escapes = mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING,
        .columns = (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1),
    };
}
