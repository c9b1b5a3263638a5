# Compiled as part of whichever target links it, since only that target knows which copy of
# ethosu_driver.h is in use. Link it to one target, with PRIVATE.
add_library(npuprof-ethosu INTERFACE)
add_library(npuprof::ethosu ALIAS npuprof-ethosu)
target_sources(npuprof-ethosu INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/npuprof_ethosu.c)
target_include_directories(npuprof-ethosu INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(npuprof-ethosu INTERFACE npuprof)

# Isolated mode, beside any adapter. Link it to the executable.
add_library(npuprof-isolate INTERFACE)
add_library(npuprof::isolate ALIAS npuprof-isolate)
if(NPUPROF_ENABLE)
    target_sources(npuprof-isolate INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/npuprof_isolate.c)
    target_link_options(npuprof-isolate INTERFACE LINKER:--wrap=ethosu_invoke_v3)
endif()
target_link_libraries(npuprof-isolate INTERFACE npuprof)
