#include "explain/advice/advice.h"

#define PROMISE " Saves at most "

static char *with_promise(const struct study *study, const char *change, double saving_cycles)
{
    return g_strdup_printf("%s" PROMISE "%s, %s of the NPU's time.", change,
                           cycles_text(study, saving_cycles).text,
                           percent_text(ratio(saving_cycles, study->activity.cycles)).text);
}

void advice_restate(const struct study *study, enum finding_kind kind)
{
    struct finding *advice = findings_find(study->profile->run->findings, kind);
    const char *promise = advice ? g_strrstr(advice->message, PROMISE) : NULL;

    if (!promise)
        return;
    g_autofree char *change = g_strndup(advice->message, (size_t)(promise - advice->message));
    g_free(advice->message);
    advice->message = with_promise(study, change, advice->saving_cycles);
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
    advice->method = g_strdup(method);
    return advice;
}
