sonde_library(sonde_launch sonde_observer)
target_sources(sonde_launch PRIVATE ${SONDE_ARCHITECTURE}/peak_loops.S)
target_compile_definitions(sonde_launch PUBLIC SONDE_VERSION="${PROJECT_VERSION}")
