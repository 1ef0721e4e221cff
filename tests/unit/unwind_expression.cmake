set(folder ${PROJECT_SOURCE_DIR}/src/sampler/unwind)
target_sources(${target} PRIVATE ${folder}/memory.c ${folder}/expression.c)
