// A camera's loop under an old TFLM, on a board with no console. It ends by doing a debugger's job.
#include <cstdio>

#include "board.h"
#include "npuprof_tflm.hpp"

extern "C" uint32_t npuprof_dump[DUMP_BYTES / 4];

namespace
{

struct Interpreter {
    tflite::MicroProfiler &profiler;

    int Invoke() const
    {
        uint32_t handle = profiler.BeginEvent("ethos-u");
        int result = board_run_model(board_settings()->models);

        profiler.EndEvent(handle);
        return result;
    }
};

size_t write_to_dump(void * /* context */, const char *text, size_t length)
{
    npuprof_write_to_memory(npuprof_dump, DUMP_BYTES, text, length);
    return length;
}

} // namespace

int main()
{
    static tflite::NpuProfiler profiler;
    Interpreter interpreter = {profiler};

    for (uint32_t i = 0; i < board_settings()->inferences; i++) {
        npuprof_adapter_phase_begin("camera");
        board_device()->spend = 10000;
        npuprof_adapter_phase_end();
        profiler.Invoke(interpreter);
        while (i == 4 && npuprof_adapter_flush_step(write_to_dump, nullptr) > 0) {
        }
    }
    tflite::NpuProfiler::Flush();
    for (size_t i = 0; i < DUMP_BYTES; i++)
        printf("%02x", reinterpret_cast<const uint8_t *>(npuprof_dump)[i]);
    printf("\n");
    return 0;
}
