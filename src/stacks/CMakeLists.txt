sonde_library(sonde_stacks sonde_python)
target_compile_options(sonde_stacks PRIVATE ${SONDE_SAMPLER_FLAGS})
