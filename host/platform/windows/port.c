#include "platform/port.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#include "platform/terminal.h"

enum {
    CHUNK_BYTES = 64 << 10,
    /* A silent serial port ends a read this often, so that it can be closed. */
    SERIAL_READ_MILLISECONDS = 100,
};

struct port_state {
    HANDLE handle;
    DCB found; /* how a serial port was set before */
    /* Windows cannot wait on a pipe for a limited time, so a thread does each read. */
    HANDLE reader;
    DWORD length, failure;
    char chunk[CHUNK_BYTES];
};

static bool fail_by_code(const char *name, DWORD code, GError **error)
{
    g_autofree char *message = g_win32_error_message((int)code);

    return fail(error, "%s: %s", name, message);
}

static bool set_up_serial(struct console_port *port, int baud, GError **error)
{
    HANDLE handle = port->state->handle;
    /* A read returns as soon as there is a byte. */
    COMMTIMEOUTS timeouts = {.ReadIntervalTimeout = MAXDWORD,
                             .ReadTotalTimeoutMultiplier = MAXDWORD,
                             .ReadTotalTimeoutConstant = SERIAL_READ_MILLISECONDS};
    /* Many USB ports send nothing until DTR is set. */
    DCB wanted = {
        .DCBlength = sizeof wanted,
        .BaudRate = (DWORD)baud,
        .ByteSize = 8,
        .Parity = NOPARITY,
        .StopBits = ONESTOPBIT,
        .fBinary = TRUE,
        .fDtrControl = DTR_CONTROL_ENABLE,
        .fRtsControl = RTS_CONTROL_ENABLE,
        .XonChar = 0x11, /* unused, but the two must differ */
        .XoffChar = 0x13,
    };

    port->is_serial = true;
    SetupComm(handle, CHUNK_BYTES, CHUNK_BYTES); /* only advice to the driver */
    if (!SetCommState(handle, &wanted))
        return GetLastError() == ERROR_INVALID_PARAMETER
                   ? fail(error, "%s: cannot run at that baud rate", port->name)
                   : fail_by_code(port->name, GetLastError(), error);
    return SetCommTimeouts(handle, &timeouts) || fail_by_code(port->name, GetLastError(), error);
}

static bool open_path(struct console_port *port, const char *path, GError **error)
{
    /* Only COM1 to COM9 can be opened by their plain names. */
    bool is_com = g_regex_match_simple("^COM[0-9]+:?$", path, G_REGEX_CASELESS, 0);
    g_autofree char *full =
        is_com ? g_strdup_printf("\\\\.\\%.*s", (int)strcspn(path, ":"), path) : g_strdup(path);
    g_autofree wchar_t *wide = g_utf8_to_utf16(full, -1, NULL, NULL, NULL);
    bool is_serial = g_ascii_strncasecmp(full, "\\\\.\\COM", strlen("\\\\.\\COM")) == 0;
    /* Some drivers take settings only from a program that may also write. */
    HANDLE handle = CreateFileW(wide, is_serial ? GENERIC_READ | GENERIC_WRITE : GENERIC_READ,
                                is_serial ? 0 : FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                OPEN_EXISTING, 0, NULL);
    DWORD cause = GetLastError();

    if (handle != INVALID_HANDLE_VALUE) {
        port->descriptor = _open_osfhandle((intptr_t)handle, O_RDONLY | O_NOINHERIT);
        return true;
    }
    if (is_serial && (cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION))
        return fail(error, "%s: another program is reading it", path);
    if (is_serial && (cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND))
        return fail(error, "%s: there is no such port; Device Manager lists them under Ports",
                    path);
    return fail_by_code(path, cause, error);
}

bool port_open(struct console_port *port, const char *path, int baud, GError **error)
{
    bool is_standard_input = g_str_equal(path, "-");

    if (baud <= 0)
        return fail(error, "--baud %d: expected a rate above 0", baud);
    port->descriptor = STDIN_FILENO;
    if (!is_standard_input && !open_path(port, path, error))
        return false;
    port->name = is_standard_input ? "standard input" : path;
    if (terminal_of(port->descriptor).present)
        return fail(error, "%s is this terminal; name a serial port, or pipe a program in",
                    port->name);

    struct port_state *state = port->state = g_new0(struct port_state, 1);
    state->handle = (HANDLE)_get_osfhandle(port->descriptor);
    state->found.DCBlength = sizeof state->found;
    return !GetCommState(state->handle, &state->found) || set_up_serial(port, baud, error);
}

static DWORD WINAPI read_once(void *data)
{
    struct port_state *state = data;
    bool read = ReadFile(state->handle, state->chunk, sizeof state->chunk, &state->length, NULL);

    /* The second is a pipe's message that is longer than the chunk. */
    state->failure = read || GetLastError() == ERROR_MORE_DATA ? 0 : GetLastError();
    return 0;
}

bool port_read(struct console_port *port, int milliseconds, struct arrival *arrival, GError **error)
{
    struct port_state *state = port->state;

    *arrival = (struct arrival){.bytes = state->chunk};
    if (!state->reader && !(state->reader = CreateThread(NULL, 0, read_once, state, 0, NULL)))
        return fail_by_code(port->name, GetLastError(), error);
    if (WaitForSingleObject(state->reader, (DWORD)milliseconds) != WAIT_OBJECT_0)
        return true;
    CloseHandle(g_steal_pointer(&state->reader));
    if (state->failure && state->failure != ERROR_BROKEN_PIPE && !port->is_serial)
        return fail_by_code(port->name, state->failure, error);
    arrival->length = state->length;
    /* A serial port that gave nothing was only silent, if it still answers. */
    arrival->ended =
        state->failure ||
        (state->length == 0 && !GetCommState(state->handle, &(DCB){.DCBlength = sizeof(DCB)}));
    return true;
}

void port_close(struct console_port *port)
{
    struct port_state *state = port->state;

    if (!state)
        return;
    /* Closing a pipe would wait for its read, which may never end. The program's exit frees both.
     */
    if (state->reader &&
        WaitForSingleObject(state->reader, 2 * SERIAL_READ_MILLISECONDS) != WAIT_OBJECT_0)
        return;
    if (state->reader)
        CloseHandle(state->reader);
    if (port->is_serial)
        SetCommState(state->handle, &state->found);
    if (port->descriptor != STDIN_FILENO)
        close(port->descriptor);
    g_free(state);
}
