add_library(sonde_viewer STATIC page.S)
target_link_libraries(sonde_formats PRIVATE sonde_viewer)

find_program(NODE NAMES node nodejs)
# A glob, so that installing the packages later is noticed.
file(GLOB bundler CONFIGURE_DEPENDS node_modules/esbuild/package.json)
if(NOT NODE OR NOT bundler)
    message(NOTICE "Leaving out the viewer (sonde html): it needs Node 18 or later and "
                   "`npm ci` in viewer/, which scripts/setup provides")
    if(SONDE_TESTS)
        add_test(NAME viewer/browser
                 COMMAND ${CMAKE_COMMAND} -E echo "Skipped: this build has no viewer")
        set_tests_properties(viewer/browser PROPERTIES
            LABELS viewer SKIP_REGULAR_EXPRESSION Skipped)
    endif()
    return()
endif()

set(page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${page}
    COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/build.js ${page}
    DEPENDS ${sources} build.js package-lock.json tsconfig.json
    COMMENT "Bundling the viewer"
    VERBATIM)
target_sources(sonde_viewer PRIVATE ${page})
target_compile_definitions(sonde_viewer PRIVATE "PAGE_PATH=\"${page}\"")
set_source_files_properties(page.S PROPERTIES OBJECT_DEPENDS ${page})

if(SONDE_TESTS)
    enable_testing()
    file(GLOB tests CONFIGURE_DEPENDS tests/*.test.js)
    foreach(test ${tests})
        get_filename_component(name ${test} NAME_WE)
        add_test(NAME viewer/${name} COMMAND ${NODE} ${test})
        set_tests_properties(viewer/${name} PROPERTIES
            LABELS viewer TIMEOUT 900 ENVIRONMENT SONDE_BUILD=${PROJECT_BINARY_DIR})
    endforeach()
endif()
