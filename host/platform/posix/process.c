#include "platform/process.h"

#include <glib.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>

static void (*clean_up_function)(void);
static volatile sig_atomic_t stop_requested;

char **process_start(char **argv)
{
    /* Characters only: numbers keep their decimal point in every locale. */
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return argv;
}

static void end_by_signal(int number)
{
    clean_up_function();
    signal(number, SIG_DFL);
    raise(number);
}

void process_clean_up_at_any_end(void (*clean_up)(void))
{
    static const int signals[] = {SIGINT, SIGTERM, SIGABRT, SIGHUP, SIGQUIT};

    clean_up_function = clean_up;
    atexit(clean_up);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signal(signals[i], end_by_signal) == SIG_IGN) /* as under nohup */
            signal(signals[i], SIG_IGN);
}

static void request_stop(int number G_GNUC_UNUSED)
{
    stop_requested = true;
}

void process_catch_stop(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESETHAND}, before;

    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        sigaction(signals[i], &action, &before);
        if (signals[i] == SIGHUP && before.sa_handler == SIG_IGN) /* under nohup */
            sigaction(signals[i], &before, NULL);
    }
}

bool process_stop_requested(void)
{
    return stop_requested;
}
