set(folder ${PROJECT_SOURCE_DIR}/src/sampler/unwind)
target_sources(${target} PRIVATE ${folder}/memory.c ${folder}/x86_64/decode.c)
target_link_libraries(${target} PRIVATE sonde::zydis)
