/* Vela's configuration files, through to the findings that use them. */
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *const names[] = {NULL, "Board"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct assumptions assumptions = {0};
        GError *error = NULL;
        bool parsed =
            vela_config_parse((const char *)data, size, names[i], &assumptions.board.vela, &error);

        if (fuzz_outcome(parsed, &error))
            g_ptr_array_unref(fuzz_profiles(&assumptions));
    }
    return 0;
}
