add_board_image(frames frames.c)
target_link_libraries(frames PRIVATE npuprof::ethosu)
