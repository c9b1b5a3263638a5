#include "platform/process.h"

#include <fcntl.h>
#include <glib.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum {
    OUTPUT_BUFFER_BYTES = 64 << 10,
};

/* The C runtime exports this, but MinGW's headers leave it out. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expand_wildcards,
                   int *start_info);

/* The console belongs to the shell, so it is set back as it was found. */
static struct {
    HANDLE handle;
    DWORD mode;
    UINT code_page;
} console;

static void (*clean_up_function)(void);
static volatile bool catching_stop;
static volatile LONG stop_requests;

static void restore_console(void)
{
    if (!console.code_page)
        return;
    SetConsoleMode(console.handle, console.mode);
    SetConsoleOutputCP(console.code_page);
}

/* For Ctrl-C, Ctrl-Break and a window that is closed. */
static BOOL WINAPI stop_or_end(DWORD event G_GNUC_UNUSED)
{
    if (catching_stop && InterlockedIncrement(&stop_requests) == 1)
        return TRUE;
    if (clean_up_function)
        clean_up_function();
    restore_console();
    /* The usual exit flushes standard output, and so would wait on a full pipe. */
    return TerminateProcess(GetCurrentProcess(), CONTROL_C_EXIT);
}

static bool set_up_console(DWORD stream)
{
    console.handle = GetStdHandle(stream);
    if (!GetConsoleMode(console.handle, &console.mode))
        return false;
    console.code_page = GetConsoleOutputCP();
    atexit(restore_console);
    SetConsoleMode(console.handle, console.mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    SetConsoleOutputCP(CP_UTF8);
    return true;
}

/* GLib would convert its --help to the console's code page. */
static void print_unconverted(const char *text)
{
    fputs(text, stdout);
}

/* `argv` has lost every character outside the code page. And no Windows shell expands *.log. */
static char **arguments_in_utf8(void)
{
    wchar_t **wide, **environment;
    int count = 0;

    __wgetmainargs(&count, &wide, &environment, TRUE, &(int){0});
    char **arguments = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);

        arguments[i] = g_malloc(size);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, arguments[i], size, NULL, NULL);
    }
    return arguments;
}

char **process_start(char **argv G_GNUC_UNUSED)
{
    _fmode = O_BINARY;
    _setmode(STDIN_FILENO, O_BINARY);
    _setmode(STDOUT_FILENO, O_BINARY);
    _setmode(STDERR_FILENO, O_BINARY);
    /* A console would otherwise get each byte in a call of its own. */
    setvbuf(stdout, NULL, _IOFBF, OUTPUT_BUFFER_BYTES);
    setvbuf(stderr, NULL, _IONBF, 0); /* into a pipe, Windows would hold messages back */
    if (!set_up_console(STD_OUTPUT_HANDLE))
        set_up_console(STD_ERROR_HANDLE);
    SetConsoleCtrlHandler(stop_or_end, TRUE);
    g_set_print_handler(print_unconverted);
    return arguments_in_utf8();
}

void process_clean_up_at_any_end(void (*clean_up)(void))
{
    clean_up_function = clean_up;
    atexit(clean_up);
}

void process_catch_stop(void)
{
    catching_stop = true;
}

bool process_stop_requested(void)
{
    return stop_requests > 0;
}
