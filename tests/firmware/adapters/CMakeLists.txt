# Each adapter under a stand-in for its runtime. Images are built for sampled mode, and drop to
# totals when the board's command line says so.
set(NPUPROF_SIMULATED ON)
include_directories(include)

# The remaining arguments are NPUPROF_ settings, as names and values.
function(add_adapter target runtime)
    while(ARGN)
        list(POP_FRONT ARGN name value)
        set(NPUPROF_${name} ${value})
    endwhile()
    npuprof_add_adapter(${target} ${runtime})
endfunction()

function(add_runner name definitions)
    # The file that the adapter replaces need not even exist.
    add_board_image(${name} executorch_runner.cpp executorch_memcpy.c arm_perf_monitor.cpp)
    target_compile_definitions(${name} PRIVATE ${definitions})
    add_adapter(${name} executorch ${ARGN})
endfunction()

set(delegates ET_ARM_ETHOSU_PER_DELEGATE_PROFILING ET_ARM_ETHOSU_PROFILE_IO_COPIES
    ET_ARM_ETHOSU_MAX_PROFILED_DELEGATES=2)
add_runner(executorch "ETHOSU;ETHOSU55;${delegates}" MODE sampled SAMPLER systick NPUS 2)
add_runner(executorch-newest-u85 "ETHOSU;ETHOSU85;NEWEST_RUNNER"
    MODE sampled DRIVER board_drivers TIME_COPIES OFF)
add_runner(executorch-isolated
    "ETHOSU;ETHOSU55;ET_ARM_ETHOSU55_65_PMU_EVENTS=ETHOSU_PMU_MAC_ACTIVE, ETHOSU_PMU_AO_ACTIVE"
    MODE isolated)
add_runner(executorch-no-npu "")

# The kit keeps its profiler in an archive, where hooks are easily lost.
function(add_kit name definitions)
    add_library(${name}-npu STATIC ethosu_profiler.c)
    target_include_directories(${name}-npu PUBLIC kit)
    target_compile_definitions(${name}-npu PUBLIC ${definitions})
    target_link_libraries(${name}-npu PUBLIC board-driver)
    add_adapter(${name}-npu mlek ${ARGN})
    add_board_image(${name} kit_application.c)
    target_link_libraries(${name} PRIVATE board-driver ${name}-npu)
endfunction()

add_kit(kit ETHOSU55 MODE sampled)
add_kit(kit-u85 "ETHOSU85;CPU_PROFILE_ENABLED" LABELS "board=test,kit=2025")

add_board_image(tflm tflm_application.cpp)
add_adapter(tflm tflm MODE sampled SAMPLER systick NPUS 2)
add_board_image(tflm-isolated tflm_application.cpp)
add_adapter(tflm-isolated tflm MODE isolated EVENTS MAC_ACTIVE,AO_ACTIVE)

add_board_image(bare-metal bare_metal.c)
target_link_libraries(bare-metal PRIVATE npuprof::ethosu npuprof::clock npuprof::systick-sampler)

# With profiling off, and settings that would otherwise take SysTick or the invoke.
set(NPUPROF_ENABLE OFF)
add_runner(executorch-off "ETHOSU;ETHOSU55;NPUPROF_ENABLE=0" MODE sampled)
add_kit(kit-off "ETHOSU55;NPUPROF_ENABLE=0" MODE isolated SAMPLER polling)
add_board_image(tflm-off tflm_application.cpp)
add_adapter(tflm-off tflm MODE sampled SAMPLER systick)
add_board_image(bare-metal-off bare_metal.c)
target_link_libraries(bare-metal-off PRIVATE
    npuprof::ethosu npuprof::clock npuprof::systick-sampler npuprof::tick-sampler)
foreach(image tflm-off bare-metal-off)
    target_compile_definitions(${image} PRIVATE NPUPROF_ENABLE=0)
endforeach()
