# One program three ways: profiled, with profiling switched off, and with no mention of it.
add_board_image(bench-on probe.c)
target_link_libraries(bench-on PRIVATE npuprof::ethosu)
add_board_image(bench-off probe.c)
target_link_libraries(bench-off PRIVATE npuprof::ethosu)
target_compile_definitions(bench-off PRIVATE NPUPROF_ENABLE=0)
add_board_image(bench-bare probe.c)
target_compile_definitions(bench-bare PRIVATE WITHOUT_NPUPROF)

# Not a program: only the symbols named, with all that they draw in from any library.
function(add_footprint name)
    add_executable(${name} ${NPUPROF_ROOT}/adapters/driver/npuprof_invoke.c)
    set_target_properties(${name} PROPERTIES SUFFIX .elf)
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:board-driver,INCLUDE_DIRECTORIES>)
    target_link_libraries(${name} PRIVATE npuprof::ethosu)
    list(TRANSFORM ARGN PREPEND -Wl,--require-defined=)
    target_link_options(${name} PRIVATE ${ARGN} -nostartfiles --specs=nano.specs
        -Wl,--gc-sections,--entry=npuprof_init,--unresolved-symbols=ignore-all
        -Wl,-Map=$<TARGET_FILE_DIR:${name}>/${name}.map)
endfunction()

set(totals npuprof_init npuprof_ethosu_attach ethosu_inference_begin ethosu_inference_end
    npuprof_flush)
set(regions ${totals} npuprof_region_begin npuprof_region_end)
set(sampled ${regions} npuprof_mode_sampled npuprof_sample)
set(unisolated ${sampled} npuprof_start npuprof_stop npuprof_model_changed npuprof_pending)
set(full ${unisolated} npuprof_mode_isolated npuprof_ethosu_isolate __wrap_ethosu_invoke_v3)
add_footprint(footprint-totals ${totals})
add_footprint(footprint-regions ${regions})
add_footprint(footprint-sampled ${sampled})
add_footprint(footprint-unisolated ${unisolated})
add_footprint(footprint-full ${full})
add_footprint(footprint-self-test ${full} npuprof_self_test)
add_footprint(footprint-names ${full} npuprof_select_events)
