#include "explain/advice/advice.h"

static char *with_promise(const struct study *study, const char *change, double saving_cycles)
{
    return g_strdup_printf("%s Saves at most %s, %s of the NPU's time.", change,
                           cycles_text(study, saving_cycles).text,
                           percent_text(ratio(saving_cycles, study->activity.cycles)).text);
}

void advice_restate(const struct study *study, enum finding_kind kind)
{
    struct finding *advice = findings_find(study->profile->run->findings, kind);

    if (!advice || !advice->change)
        return;
    g_free(advice->message);
    advice->message = with_promise(study, advice->change, advice->saving_cycles);
}

struct finding *advice_add(struct study *study, enum finding_kind kind, const char *change,
                           double saving_cycles, const char *method)
{
    /* Sums of upper bounds, or of isolated cycles, can pass the whole. */
    if (saving_cycles > study->activity.cycles)
        saving_cycles = study->activity.cycles;

    double share = ratio(saving_cycles, study->activity.cycles);

    if (!(share >= MIN_SAVING_SHARE))
        return NULL;
    g_autofree char *message = with_promise(study, change, saving_cycles);
    struct finding *advice = findings_add(study->findings, kind, "%s", message);
    advice->saving_cycles = ceil(saving_cycles);
    advice->change = g_strdup(change);
    advice->method = g_strdup(method);
    return advice;
}
