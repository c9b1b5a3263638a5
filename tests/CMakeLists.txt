pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each unit/test_*.c is one cmocka program, which test_unit.py runs. Other files there are shared.
file(GLOB programs CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB support CONFIGURE_DEPENDS unit/*.c)
list(FILTER support EXCLUDE REGEX "/test_[^/]*$")

add_library(unit-support INTERFACE)
target_link_libraries(unit-support INTERFACE npuprof npuprof-host PkgConfig::CMOCKA)
if(support)
    add_library(unit-shared STATIC ${support})
    target_link_libraries(unit-shared PUBLIC unit-support)
endif()

# What `make test` builds a second time, under the sanitizers.
add_custom_target(tested-programs)
add_dependencies(tested-programs npuprof-command fuzzers split_payload)

foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:unit-shared> unit-support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
    add_dependencies(tested-programs ${name})
endforeach()

add_executable(split_payload tools/split_payload.c)
target_link_libraries(split_payload PRIVATE npuprof)

# test_assertion.py builds it with its own flags; this build is for the warnings and the lint.
add_executable(misuse tools/misuse.c)
target_link_libraries(misuse PRIVATE npuprof)
