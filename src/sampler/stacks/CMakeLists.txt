# Shared by the sampler and by the watcher in `sonde record`.
sonde_library(sonde_stacks sonde_unwind sonde_recording)
target_compile_options(sonde_stacks PRIVATE ${SONDE_FREESTANDING_FLAGS})
