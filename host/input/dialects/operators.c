/* Lists of operators and their times, which nothing need separate from one inference to the next.
 */
#include "input/dialects/reader.h"

struct timed_operator {
    const char *name; /* equal names are the same pointer */
    double cycles;
    double line;
    double damaged; /* lines of the block, up to this one */
    bool after_other_text;
    struct counters counters; /* if there are any, `cycles` are the NPU's */
};

static void operator_clear(void *item)
{
    counters_clear(&((struct timed_operator *)item)->counters);
}

static struct timed_operator *operator_at(const struct block *block, guint index)
{
    return &g_array_index(block->operators, struct timed_operator, index);
}

guint operators_count(const struct block *block)
{
    return block->operators ? block->operators->len : 0;
}

void operators_continue(struct block *block, double line)
{
    block->list_interrupted |= line > block->list_line + 1;
    block->list_line = line;
}

void operators_add(struct log *log, struct block *block, const char *name, size_t length,
                   double cycles, double line)
{
    g_autofree char *whole_name = g_strndup(name, length);

    operators_continue(block, line);
    const struct timed_operator timed = {g_string_chunk_insert_const(log->strings, whole_name),
                                         cycles,
                                         line,
                                         block->damaged,
                                         block->list_interrupted,
                                         block->upcoming};
    if (!block->operators) {
        block->operators = g_array_new(FALSE, FALSE, sizeof timed);
        g_array_set_clear_func(block->operators, operator_clear);
    }
    g_array_append_val(block->operators, timed);
    block->upcoming = (struct counters){0};
    block->list_interrupted = false;
}

bool operators_include_npu(const struct block *block)
{
    for (guint i = 0; i < operators_count(block); i++)
        if (g_str_equal(operator_at(block, i)->name, NPU_OPERATOR))
            return true;
    return false;
}

bool operators_use_npu_clock(const struct block *block)
{
    for (guint i = 0; i < operators_count(block); i++)
        if (operator_at(block, i)->counters.count)
            return true;
    return false;
}

double operators_sum(const struct block *block)
{
    double sum = UNKNOWN;

    for (guint i = 0; i < operators_count(block); i++)
        accumulate(&sum, operator_at(block, i)->cycles);
    return sum;
}

/* The length after which the names start over, by Knuth, Morris and Pratt's prefix function. */
static guint shortest_period(const struct block *block)
{
    guint count = operators_count(block);
    g_autofree guint *border = g_new0(guint, count);

    for (guint i = 1, length = 0; i < count; i++) {
        while (length && operator_at(block, i)->name != operator_at(block, length)->name)
            length = border[length - 1];
        length += operator_at(block, i)->name == operator_at(block, length)->name;
        border[i] = length;
    }
    return count - border[count - 1];
}

static bool other_text_comes_every(const struct block *block, guint length)
{
    for (guint i = length; i < operators_count(block); i += length)
        if (!operator_at(block, i)->after_other_text)
            return false;
    return true;
}

/* A network can repeat itself too, so repeats are inferences only where the program printed
 * something between each, or where the NPU's operator is alone: Vela would have merged two. */
static guint inference_length(const struct block *block, guint period)
{
    guint count = operators_count(block);

    if (period == 1 && operators_include_npu(block))
        return 1;
    for (guint length = period; period > 1 && length <= count / 2; length += period)
        if (other_text_comes_every(block, length))
            return length;
    return count;
}

static void add_regions(struct block *block, guint first, guint end)
{
    struct run *run = block->run;
    double cpu_cycles = UNKNOWN, npu_cycles = 0;
    bool on_npu = false;

    for (guint i = first; i < end; i++) {
        struct timed_operator *timed = operator_at(block, i);
        struct run_region *region = run_add_region(run, REGION_OPERATOR, timed->name);

        region->index = i - first;
        region->count = 1;
        if (!timed->counters.count) {
            region->cpu_cycles = timed->cycles;
            accumulate(&cpu_cycles, timed->cycles);
            continue;
        }
        on_npu = true;
        region->jobs = 1;
        region->npu_cycles = timed->cycles;
        npu_cycles += timed->cycles;
        accumulate(&run->jobs, 1);
        counters_add_all(&region->counters, &timed->counters, 1);
    }
    if (!on_npu && !known(run->cpu_operator_cycles) && block->damaged == 0)
        run->cpu_operator_cycles = cpu_cycles;
    if (on_npu && !known(run->npu_cycles))
        run->npu_cycles = npu_cycles;
    if (run->counters.count)
        return;
    for (guint i = first; i < end; i++)
        counters_add_all(&run->counters, &operator_at(block, i)->counters, 1);
}

void operators_finish(struct log *log, struct block *block, bool delimited,
                      void (*annotate)(struct run *run))
{
    guint count = operators_count(block);
    const char *dialect = block->run->dialect;

    if (!count)
        return;
    guint period = delimited ? count : shortest_period(block);
    guint length = delimited ? count : inference_length(block, period);
    if (length == count && period <= count / 2)
        findings_add(block->run->findings, FINDING_REPEATED_OPERATORS,
                     "The list of operators repeats itself %u times, and may be that many "
                     "inferences. Print any line between inferences to have them told apart.",
                     count / period);
    operator_at(block, count - 1)->damaged = block->damaged;
    for (guint first = 0; first < count; first += length) {
        guint end = MIN(first + length, count);

        if (first) {
            block_emit(log, block);
            block->run = run_new(log->file, dialect);
            block->first_line = operator_at(block, first)->line;
        }
        block->incomplete |= count - first < length;
        block->damaged = operator_at(block, end - 1)->damaged -
                         (first ? operator_at(block, first - 1)->damaged : 0);
        add_regions(block, first, end);
        if (annotate)
            annotate(block->run);
    }
}
