#include "attribute/samples/trace_view.h"

#include "format/stream.h"

#define WRAP 4294967296.0
/* A counter rises by at most one a cycle; the rest allows for the time between two reads. */
#define MAX_RATE 2
#define U85_PORTS 4

struct command_map command_map_of(const struct stream *stream)
{
    guint words = stream->bytes / 4;
    struct command_map commands = {stream->bytes, g_new0(guint8, words + 1)};

    for (guint at = 0; at < words; at += npuprof_command_words(stream->words[at]))
        commands.is_command[at] = true;
    commands.is_command[words] = true;
    return commands;
}

bool is_at_command(const struct command_map *commands, double qread)
{
    if (!(qread >= 0 && qread < WRAP) || fmod(qread, 4) != 0)
        return false;
    return !commands->is_command ||
           (qread <= commands->stream_bytes && commands->is_command[(size_t)qread / 4]);
}

double qread_at(const struct trace_view *view, guint sample)
{
    return sample_at(view->trace, sample)->qread;
}

bool is_end(const struct trace_view *view, guint sample)
{
    return view->commands->is_command && qread_at(view, sample) == view->commands->stream_bytes;
}

double value_at(const struct trace_view *view, guint sample, guint column)
{
    const struct trace *trace = view->trace;
    const struct sample *row = sample_at(trace, sample);

    if (column >= COLUMN_EVENTS)
        return g_array_index(trace->values, double,
                             (size_t)sample * trace->events->len + column - COLUMN_EVENTS);
    return column == COLUMN_CLOCK && view->clock == CLOCK_NPU ? row->npu_cycles : row->cpu_cycles;
}

double rise(const struct trace_view *view, guint from, guint to, guint column)
{
    double before = value_at(view, from, column);
    double change = value_at(view, to, column) - before;

    return change < -WRAP / 2 && before < WRAP ? change + WRAP : change;
}

static int smallest_first(const void *a, const void *b)
{
    return descending(*(const double *)b, *(const double *)a);
}

/* What a column rises by in a cycle at its busiest, bad reads apart. */
static double busy_rate(const struct trace_view *view, guint column)
{
    g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(double));

    for (guint i = 1; i < view->trace->samples->len; i++) {
        double rate = ratio(rise(view, i - 1, i, column), rise(view, i - 1, i, COLUMN_CLOCK));

        if (rate >= 0)
            g_array_append_val(rates, rate);
    }
    g_array_sort(rates, smallest_first);
    return rates->len ? g_array_index(rates, double, (rates->len - 1) * 9 / 10) : 0;
}

static double *find_max_rates(const struct trace_view *view)
{
    double *rates = g_new0(double, view->columns);
    double clock_ratio = 1; /* a CPU's clock may be slower than the NPU's */

    rates[COLUMN_CLOCK] = rates[COLUMN_CPU] = INFINITY;
    for (guint column = COLUMN_EVENTS; column < view->columns; column++) {
        const char *name = view->trace->events->pdata[column - COLUMN_EVENTS];
        bool sums_ports = g_str_has_prefix(name, "SRAM_") || g_str_has_prefix(name, "EXT_") ||
                          g_str_has_prefix(name, "cntr");

        rates[column] = sums_ports ? U85_PORTS : 1;
        if (view->clock == CLOCK_CPU)
            clock_ratio = fmax(clock_ratio, busy_rate(view, column) / rates[column]);
        /* These go on when a cycle counter that is gated has stopped. */
        else if (g_str_equal(name, "NPU_IDLE") || g_str_equal(name, "CYCLE"))
            rates[column] = INFINITY;
    }
    for (guint column = COLUMN_EVENTS; column < view->columns; column++)
        rates[column] *= MAX_RATE * clock_ratio;
    return rates;
}

struct trace_view trace_view_new(const struct trace *trace, enum clock clock,
                                 const struct command_map *commands)
{
    struct trace_view view = {trace, clock, commands, COLUMN_EVENTS + trace->events->len, NULL};

    view.max_rates = find_max_rates(&view);
    return view;
}

bool can_rise(const struct trace_view *view, guint from, guint to, guint column)
{
    double elapsed = rise(view, from, to, COLUMN_CLOCK);
    double change = rise(view, from, to, column);

    return !(change < 0 || change > view->max_rates[column] * (elapsed + SKEW_CYCLES / 2.0));
}

bool counts_can_follow(const struct trace_view *view, guint from, guint to)
{
    bool can = true;

    for (guint column = 0; can && column < view->columns; column++)
        can = can_rise(view, from, to, column);
    return can;
}

bool can_follow(const struct trace_view *view, guint from, guint to)
{
    return qread_at(view, from) <= qread_at(view, to) && counts_can_follow(view, from, to);
}

bool was_active(const struct trace_view *view, guint from, guint to, double cycles)
{
    for (guint column = COLUMN_EVENTS; column < view->columns; column++)
        if (g_str_has_suffix(view->trace->events->pdata[column - COLUMN_EVENTS], "_ACTIVE") &&
            rise(view, from, to, column) > cycles)
            return true;
    return false;
}
