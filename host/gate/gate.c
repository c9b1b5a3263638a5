#include "gate/gate.h"

static void check_free(void *item)
{
    g_free(((struct check *)item)->message);
    g_free(item);
}

GPtrArray *checks_new(void)
{
    return g_ptr_array_new_with_free_func(check_free);
}

struct check *checks_add(GPtrArray *checks, enum check_result result, const char *format, ...)
{
    struct check *check = g_new0(struct check, 1);
    va_list arguments;

    check->result = result;
    check->value = check->limit = UNKNOWN;
    va_start(arguments, format);
    check->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(checks, check);
    return check;
}

bool checks_passed(const GPtrArray *checks)
{
    FOR_EACH (const struct check, check, checks)
        if (check->result != CHECK_PASSED)
            return false;
    return true;
}

const char *check_result_key(enum check_result result)
{
    static const char *const keys[] = {"passed", "unproven", "exceeded"};

    return keys[result];
}

static const enum finding_kind budget_findings[] = {
    [CHECK_PASSED] = FINDING_BUDGET_MET,
    [CHECK_UNPROVEN] = FINDING_BUDGET_UNPROVEN,
    [CHECK_EXCEEDED] = FINDING_BUDGET_EXCEEDED,
};

static void forget_checks(GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;)
        if (finding_has_trait(findings->pdata[i], TRAIT_GATE))
            g_ptr_array_remove_index(findings, i);
}

void gate_record(const GPtrArray *checks, const GPtrArray *profiles)
{
    FOR_EACH (struct profile, profile, profiles)
        forget_checks(profile->run->findings);
    /* Never as damage, or the report could not serve as a baseline once the budget is raised. */
    FOR_EACH (const struct check, check, checks)
        findings_add(check->run->findings, budget_findings[check->result], "%s", check->message);
    FOR_EACH (struct profile, profile, profiles)
        findings_sort(profile->run->findings);
}
