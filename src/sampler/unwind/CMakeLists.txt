sonde_library(sonde_unwind)
target_compile_options(sonde_unwind PRIVATE ${SONDE_FREESTANDING_FLAGS})
