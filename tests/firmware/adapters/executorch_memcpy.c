/* The back end's copy, in an object of its own as it is there. It takes ten cycles a byte. */
#include "board.h"

void arm_ethos_io_memcpy(void *to, const void *from, size_t bytes);

void arm_ethos_io_memcpy(void *to, const void *from, size_t bytes)
{
    (void)to;
    (void)from;
    board_device()->spend = 10 * bytes;
}

/* As in the back end, for a runner whose monitor does not define them. */
#define WEAK_HOOK(name, ...)                                                                       \
    void name(__VA_ARGS__);                                                                        \
    __attribute__((weak)) void name(__VA_ARGS__) {}
#define UNUSED __attribute__((unused))

WEAK_HOOK(EthosUBackend_execute_begin, void)
WEAK_HOOK(EthosUBackend_execute_end, void)
WEAK_HOOK(EthosUBackend_delegate_begin, UNUSED const void *handle)
WEAK_HOOK(EthosUBackend_delegate_end, void)
WEAK_HOOK(EthosUBackend_input_memcpy, UNUSED size_t bytes)
WEAK_HOOK(EthosUBackend_output_memcpy, UNUSED size_t bytes)
