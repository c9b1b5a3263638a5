# cmake -DFILES=... -DOUTPUT=... -P embed.cmake: writes the files as the C array page_sources.
set(entries "")
foreach(path IN LISTS FILES)
    cmake_path(GET path FILENAME name)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "    {\"${name}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"output/layout/page.h\"\n\n"
    "const struct page_source page_sources[] = {\n${entries}    {0},\n};\n")
