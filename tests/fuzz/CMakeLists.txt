# Built by scripts/fuzz, with clang.
foreach(parser callgrind gmon recording)
    add_executable(fuzz_${parser} ${parser}.c exercise.c)
    target_link_libraries(fuzz_${parser} PRIVATE sonde_formats)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
