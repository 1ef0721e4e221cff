file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S ../base/*.S)
add_library(sonde_sampler_code OBJECT ${sources})
target_compile_options(sonde_sampler_code PRIVATE ${SONDE_SAMPLER_FLAGS})
# What runs in every MPI call. GCC optimises it as one when linking, for mpi/functions.c.
set(link_time $<$<C_COMPILER_ID:GNU>:-flto=auto>)
set(in_every_call mpi/functions.c mpi/history.c mpi/intercept.c mpi/operations.c mpi/requests.c
    mpi/totals.c mpi/transfer.c periods/tally.c)
set_property(SOURCE ${in_every_call}
    PROPERTY COMPILE_OPTIONS ${link_time} $<$<C_COMPILER_ID:GNU>:-ffat-lto-objects>)
# A wide load of two fresh narrow stores waits for all earlier stores, and MPI's are slow.
set_property(SOURCE ${in_every_call} threads/own_stack.c
    APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_link_libraries(sonde_sampler_code PUBLIC sonde_stacks)

add_library(sonde-sampler SHARED)
target_link_libraries(sonde-sampler PRIVATE sonde_sampler_code Threads::Threads ${CMAKE_DL_LIBS})
# initfirst has the other libraries' constructors sampled; now keeps lazy binding out of handlers.
target_link_options(sonde-sampler PRIVATE
    LINKER:-z,initfirst,-z,now,-z,nodelete,-z,defs,-z,noexecstack,--gc-sections,-Bsymbolic
    LINKER:--hash-style=gnu ${link_time})
target_link_options(sonde-sampler PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/openmp/versions.map")
set_target_properties(sonde-sampler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${SONDE_ENGINE_DIR})
install(TARGETS sonde-sampler LIBRARY DESTINATION lib/sonde)

# Links all that the signal handler can reach with no libc at all. An undefined reference here means
# that signal-time code calls something that could deadlock or be the program's own replacement.
add_library(sonde_sampler_archive STATIC)
target_link_libraries(sonde_sampler_archive PUBLIC sonde_sampler_code)
add_executable(signal_time_check ../base/${SONDE_ARCHITECTURE}/memory_functions.S)
target_link_libraries(signal_time_check PRIVATE sonde_sampler_archive)
target_link_options(signal_time_check PRIVATE
    -nostdlib -static -fno-lto LINKER:--gc-sections
    LINKER:--entry=on_sample_signal,--require-defined=on_sample_signal)
set_target_properties(signal_time_check PROPERTIES LINKER_LANGUAGE C)
add_dependencies(sonde-sampler signal_time_check)
