# Writes npuprof.c and npuprof.h into single-file/ in the build folder.
set(folder ${PROJECT_BINARY_DIR}/single-file)
file(GLOB sources CONFIGURE_DEPENDS *.[ch] ../driver/*.[ch] ../cortex-m/*.h
    ${PROJECT_SOURCE_DIR}/firmware/*/*.[ch] ${PROJECT_SOURCE_DIR}/format/*.*)
set(generate ${CMAKE_COMMAND} -DOUT=${folder} -P ${CMAKE_CURRENT_SOURCE_DIR}/generate.cmake)
# A project with older policies cannot name a source that does not exist yet.
if(NOT EXISTS ${folder}/npuprof.c)
    execute_process(COMMAND ${generate} COMMAND_ERROR_IS_FATAL ANY)
endif()
add_custom_command(OUTPUT ${folder}/npuprof.c ${folder}/npuprof.h
    COMMAND ${generate}
    DEPENDS ${sources} generate.cmake
    VERBATIM)
add_custom_target(npuprof-single-files DEPENDS ${folder}/npuprof.c ${folder}/npuprof.h)

# Compiled as part of whichever target links it. Link it to the executable, and nothing else of ours.
add_library(npuprof-single-file INTERFACE)
add_library(npuprof::single-file ALIAS npuprof-single-file)
add_dependencies(npuprof-single-file npuprof-single-files)
target_sources(npuprof-single-file INTERFACE ${folder}/npuprof.c)
target_include_directories(npuprof-single-file INTERFACE ${folder})
target_link_libraries(npuprof-single-file INTERFACE npuprof-wrap)
if(NOT NPUPROF_ENABLE)
    target_compile_definitions(npuprof-single-file INTERFACE NPUPROF_ENABLE=0)
endif()
