pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

# A unit test of an engine's code has a unit/NAME.cmake that adds what it needs to ${target}.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c unit/*.cmake)
list(FILTER unit_tests INCLUDE REGEX "\\.c$")
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    set(target unit_${name})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE sonde_formats PkgConfig::CMOCKA)
    include(unit/${name}.cmake OPTIONAL)
    add_test(NAME unit/${name} COMMAND ${target})
    set_tests_properties(unit/${name} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()

add_executable(cutter stress/cutter.c)
target_link_libraries(cutter PRIVATE sonde_formats)
add_executable(shorten symbols/shorten.c)
target_link_libraries(shorten PRIVATE sonde_symbols)

file(GLOB scenarios CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(scenario ${scenarios})
    string(REGEX REPLACE "/test_(.*)\\.py$" "/\\1" name ${scenario})
    get_filename_component(area ${scenario} DIRECTORY)
    add_test(NAME ${name}
             COMMAND ${PYTEST} -q -rsf --basetemp ${CMAKE_CURRENT_BINARY_DIR}/scratch/${name} ${scenario}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/scratch/${area})
    set_tests_properties(${name} PROPERTIES
        LABELS ${area} TIMEOUT 900 ENVIRONMENT SONDE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# Two ranks or threads measure their own delays, which prove little beside other tests.
set_tests_properties(mpi/waits openmp/causes PROPERTIES RUN_SERIAL ON)
