target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/sampler/mpi/history.c)
