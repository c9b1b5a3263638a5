add_board_image(registers registers.c)

add_board_image(wfe wfe.c)

add_board_image(two-npus two_npus.c)
target_link_libraries(two-npus PRIVATE npuprof::ethosu)

add_board_image(held-power held_power.c)
target_link_libraries(held-power PRIVATE npuprof::ethosu)

# The adapter in an archive, beside a driver whose weak hooks already satisfy the linker.
add_library(archived-adapter STATIC ${NPUPROF_ROOT}/adapters/driver/npuprof_ethosu.c)
target_include_directories(archived-adapter PUBLIC ${NPUPROF_ROOT}/adapters/driver)
target_link_libraries(archived-adapter PUBLIC board-driver npuprof)
add_board_image(archived held_power.c)
target_link_libraries(archived PRIVATE -Wl,--whole-archive board-driver -Wl,--no-whole-archive
    archived-adapter)

add_board_image(scripted scripted.c)
target_link_libraries(scripted PRIVATE npuprof::ethosu)
