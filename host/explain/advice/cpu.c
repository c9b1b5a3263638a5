/* Time that the inference spends away from the NPU. */
#include "explain/advice/advice.h"

static int compare_parts(const void *first, const void *second)
{
    double a = (*(struct part *const *)first)->cpu_cycles;
    double b = (*(struct part *const *)second)->cpu_cycles;

    return descending(a, b);
}

static void add_once(GPtrArray *names, GHashTable *seen, const char *name)
{
    if (g_hash_table_add(seen, (void *)name))
        g_ptr_array_add(names, (void *)name);
}

static void advise(struct study *study, enum finding_kind kind, const char *change,
                   double cpu_cycles, const char *method)
{
    const struct system *system = &study->profile->system;
    double seconds = ratio(cpu_cycles, system->cpu_hz.value);
    double share = ratio(cpu_cycles, study->profile->cpu_cycles);

    if (!(share >= MIN_SAVING_SHARE))
        return;
    g_autofree char *amount = known(seconds)
                                  ? g_strdup(milliseconds_text(seconds * 1000).text)
                                  : g_strdup_printf("%s CPU cycles", grouped(cpu_cycles).text);
    struct finding *advice =
        findings_add(study->findings, kind, "%s Saves at most %s, %s of the inference.", change,
                     amount, percent_text(share).text);
    advice->saving_cycles = ceil(seconds * system->npu_hz.value);
    advice->method = g_strdup(method);
}

static void advise_on_operators(struct study *study)
{
    const GPtrArray *parts = study->profile->parts;
    g_autoptr(GPtrArray) operators = g_ptr_array_new();

    for (guint i = 0; i < parts->len; i++) {
        struct part *part = parts->pdata[i];

        if (part->kind == PART_CPU_OPERATOR && part->cpu_cycles > 0)
            g_ptr_array_add(operators, part);
    }
    if (!operators->len)
        return;
    g_ptr_array_sort(operators, compare_parts);

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) change = g_string_new("Replace what runs on the CPU with operators that "
                                             "Vela supports: ");
    for (guint i = 0; i < operators->len; i++)
        add_once(names, seen, ((struct part *)operators->pdata[i])->name);
    append_names(change, names);
    g_string_append_c(change, '.');

    double cycles = study_part_cycles(study, PART_CPU_OPERATOR) +
                    known_or(study_part_cycles(study, PART_OTHER), 0);
    /* With those operators gone, the jobs between them become one. */
    bool splits = run_mean(study->profile->run, study->profile->run->jobs) > 1;
    if (splits)
        cycles += known_or(study_part_cycles(study, PART_BACKEND), 0) +
                  known_or(study_part_cycles(study, PART_COPY), 0);
    if (study_part_cycles(study, PART_CPU_OPERATOR) >=
        study->profile->cpu_cycles * MIN_SAVING_SHARE)
        advise(study, FINDING_MOVE_OPERATORS, change->str, cycles,
               splits ? "All CPU time outside the NPU's jobs, which they split, as if the NPU's "
                        "own time stayed the same."
                      : "Their time and the runtime's between operators, as if the NPU's own time "
                        "stayed the same.");
}

static void warn_of_untimed_operators(struct study *study)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint count = 0;

    for (guint i = 0; i < length_of(study->model->steps); i++) {
        const struct step *step = study->model->steps->pdata[i];

        if (step->stream < 0) {
            count++;
            add_once(types, seen, step->type);
        }
    }
    if (!count)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    bool is_in_other =
        study->cpu_time == CPU_TIME_CREDIBLE && known(study_part_cycles(study, PART_OTHER));

    append_names(list, types);
    findings_add(study->findings, FINDING_CPU_OPERATORS_UNTIMED,
                 "%u operator%s on the CPU (%s). The NPU's figures leave that time out; %s.", count,
                 count == 1 ? " runs" : "s run", list->str,
                 is_in_other ? "it is in the inference's CPU time, but not timed apart"
                             : "the runtime's adapter measures it on a board");
}

void study_advise_on_cpu(struct study *study)
{
    bool credible = study->cpu_time == CPU_TIME_CREDIBLE;

    if (study->model && !(credible && known(study_part_cycles(study, PART_CPU_OPERATOR))))
        warn_of_untimed_operators(study);
    if (!credible)
        return;
    advise_on_operators(study);
    advise(study, FINDING_MOVE_COPIES,
           "Cut the copies into and out of the NPU's arena: keep inputs and outputs in int8 and "
           "in the NPU's layout, in fast memory.",
           study_part_cycles(study, PART_COPY), "The measured time of all copies.");
}
