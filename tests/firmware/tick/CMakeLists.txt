# The whole folder, as a build that adds sources by folder has it: SysTick stays the program's.
file(GLOB ports CONFIGURE_DEPENDS ${NPUPROF_ROOT}/adapters/cortex-m/*.c)
add_board_image(own-tick main.c ${ports})
target_include_directories(own-tick PRIVATE ${NPUPROF_ROOT}/adapters/cortex-m)
target_compile_definitions(own-tick PRIVATE NPUPROF_SAMPLER=tick)
target_link_libraries(own-tick PRIVATE npuprof::ethosu)
