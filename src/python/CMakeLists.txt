sonde_library(sonde_python sonde_unwind sonde_recording)
target_compile_options(sonde_python PRIVATE ${SONDE_SAMPLER_FLAGS})
