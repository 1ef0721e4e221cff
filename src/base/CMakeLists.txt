sonde_library(sonde_base)
target_compile_options(sonde_base PRIVATE ${SONDE_FREESTANDING_FLAGS})
