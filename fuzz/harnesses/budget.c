/* Budget files, through to the gate. */
#include "support.h"

#include "gate/gate.h"
#include "settings/budget_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) budget = budget_parse((const char *)data, size, &error);

    if (!fuzz_outcome(budget, &error))
        return 0;
    g_autoptr(GPtrArray) profiles = fuzz_profiles(NULL);
    g_autoptr(GPtrArray) checks = checks_new();
    gate_budget(budget, profiles, checks);
    gate_record(checks, profiles);
    return 0;
}
