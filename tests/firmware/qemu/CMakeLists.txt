# For QEMU's mps3-an547, not the test board. At -O3 the compiler uses the Cortex-M55's vectors.
set(core -mcpu=cortex-m55 -mfloat-abi=hard)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/an547.ld)
add_executable(qemu-m55 main.c scripted_npu.c)
set_target_properties(qemu-m55 PROPERTIES SUFFIX .elf LINK_DEPENDS ${script})
target_include_directories(qemu-m55 PRIVATE ${NPUPROF_ROOT}/board/firmware/driver)
target_compile_options(qemu-m55 PRIVATE ${core} -O3)
target_compile_definitions(qemu-m55 PRIVATE NPUPROF_SIMULATED=1 NPUPROF_SAMPLE_PERIOD=200)
target_link_libraries(qemu-m55 PRIVATE npuprof::single-file)
target_link_options(qemu-m55 PRIVATE ${core} -T${script} -nostartfiles --specs=nano.specs
    -Wl,--gc-sections)
