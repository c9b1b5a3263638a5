# Embeds every file of output/page/ in npuprof-host; see output/layout/page.h.
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
add_custom_command(OUTPUT page_sources.c
    COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=page_sources.c
        -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    DEPENDS ${page_files} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    VERBATIM)
target_sources(npuprof-host PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_sources.c)
