# embed_files(TARGET NAME FILE...) compiles the files into TARGET as the array NAME: see
# host/base/embedded.h. The files may be generated ones. The build runs this file as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    function(embed_files target name)
        add_custom_command(OUTPUT ${name}.c
            COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${ARGN}"
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            VERBATIM)
        target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    endfunction()
    return()
endif()

set(entries "")
foreach(path IN LISTS FILES)
    cmake_path(GET path FILENAME name)
    file(SIZE ${path} size)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "    {\"${name}\", \"${escaped}\", ${size}},\n")
endforeach()
file(WRITE ${NAME}.c "#include \"base/embedded.h\"\n\n"
    "const struct embedded_file ${NAME}[] = {\n${entries}    {0},\n};\n")
