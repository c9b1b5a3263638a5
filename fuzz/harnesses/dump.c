/* A debugger's dump of the firmware's memory, as far as its text. The log harness takes it on. */
#include "support.h"

#include "input/capture/dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GError *error = NULL;

    if (!dump_recognise((const char *)data, size))
        return 0;
    g_autoptr(GString) text = dump_text((const char *)data, size, &error);

    if (fuzz_outcome(text != NULL, &error))
        g_assert(text && text->len < size);
    return 0;
}
