# Compiled as part of whichever target links them. Link each to one target, with PRIVATE.
foreach(part clock systick_sampler tick_sampler)
    string(REPLACE "_" "-" name ${part})
    add_library(npuprof-${name} INTERFACE)
    add_library(npuprof::${name} ALIAS npuprof-${name})
    target_sources(npuprof-${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/${part}.c)
    target_include_directories(npuprof-${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(npuprof-${name} INTERFACE npuprof)
endforeach()
