# Built by scripts/fuzz, with clang.
foreach(parser binary callgrind flags folded gmon names perf python recording statement unwinder)
    add_executable(fuzz_${parser} ${parser}.c exercise.c)
    target_link_libraries(fuzz_${parser} PRIVATE sonde_formats)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
    target_compile_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
target_link_libraries(fuzz_flags PRIVATE sonde_callgrind)

# The sampler's own copies are built without sanitizers.
file(GLOB_RECURSE unwinder_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/unwind/*.c)
target_sources(fuzz_unwinder PRIVATE ${unwinder_sources})
target_sources(fuzz_python PRIVATE ${PROJECT_SOURCE_DIR}/src/python/line_table.c)
