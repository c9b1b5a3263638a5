set(example ${NPUPROF_ROOT}/board/firmware/example.c)
set(wrapper ${NPUPROF_ROOT}/adapters/driver/npuprof_invoke.c)

add_board_image(isolated-caller caller.c)
target_link_libraries(isolated-caller PRIVATE npuprof::ethosu npuprof::isolate)

# The wrapper is there, but the linker was not told of it.
add_board_image(isolated-unwrapped ${example} ${wrapper})
target_link_libraries(isolated-unwrapped PRIVATE npuprof::ethosu)

# Renaming in place of --wrap.
add_library(renamed-driver OBJECT ${NPUPROF_ROOT}/board/firmware/driver/ethosu_driver.c)
target_include_directories(renamed-driver PRIVATE $<TARGET_PROPERTY:board-driver,INCLUDE_DIRECTORIES>)
target_compile_definitions(renamed-driver PRIVATE ethosu_invoke_v3=__real_ethosu_invoke_v3)
add_board_image(isolated-renamed ${example} ${wrapper})
target_compile_definitions(isolated-renamed PRIVATE __wrap_ethosu_invoke_v3=ethosu_invoke_v3)
target_link_libraries(isolated-renamed PRIVATE npuprof::ethosu renamed-driver)

# Under the adapters, with the stand-ins for their runtimes.
set(runtimes ${NPUPROF_ROOT}/tests/firmware/adapters)
set(NPUPROF_MODE isolated)
set(NPUPROF_SIMULATED ON)

add_board_image(isolated-kit ${runtimes}/kit_application.c)
target_include_directories(isolated-kit PRIVATE ${runtimes}/include ${runtimes}/kit)
target_compile_definitions(isolated-kit PRIVATE ETHOSU55)
npuprof_add_adapter(isolated-kit mlek)

set(NPUPROF_SAMPLER systick)
add_board_image(self-test-tflm self_test_tflm.cpp)
target_include_directories(self-test-tflm PRIVATE ${runtimes}/include)
npuprof_add_adapter(self-test-tflm tflm)
