# Each library has its own copy of these, so that "the next definition" is the one after its own.
add_library(sonde_hook_support STATIC hooks.c keyed_tallies.c
    ../base/${SONDE_ARCHITECTURE}/memory_functions.S
    ../sampler/linking/dynamic_tables.c ../sampler/linking/interpose.c ../sampler/linking/libc.c
    ../sampler/linking/patching.c ../sampler/linking/${SONDE_ARCHITECTURE}/jumps.c)
target_compile_options(sonde_hook_support PRIVATE ${SONDE_SAMPLER_FLAGS})
target_link_libraries(sonde_hook_support PUBLIC sonde_stacks)

# libsonde-NAME.so, from the folder NAME. As for the sampler, an undefined reference in the second
# link means that NAME_flush calls something that is not safe at signal time.
function(sonde_hook_library name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c ${name}/${SONDE_ARCHITECTURE}/*.[cS])
    add_library(${name}_hooks OBJECT ${sources})
    # The other models call __tls_get_addr, which can allocate.
    target_compile_options(${name}_hooks PRIVATE
        ${SONDE_SAMPLER_FLAGS} -fno-builtin -fno-plt -ftls-model=initial-exec)
    target_link_libraries(${name}_hooks PUBLIC sonde_hook_support)

    add_library(sonde-${name} SHARED)
    target_link_libraries(sonde-${name} PRIVATE ${name}_hooks ${CMAKE_DL_LIBS})
    target_link_options(sonde-${name} PRIVATE
        LINKER:-z,now,-z,nodelete,-z,defs,-z,noexecstack,--gc-sections,-Bsymbolic)
    set_target_properties(sonde-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${SONDE_ENGINE_DIR})
    install(TARGETS sonde-${name} LIBRARY DESTINATION lib/sonde)

    add_executable(${name}_signal_time_check)
    target_link_libraries(${name}_signal_time_check PRIVATE ${name}_hooks)
    target_link_options(${name}_signal_time_check PRIVATE
        -nostdlib -static LINKER:--gc-sections,--entry=${name}_flush,--require-defined=${name}_flush)
    add_dependencies(sonde-${name} ${name}_signal_time_check)
endfunction()

sonde_hook_library(memory)
sonde_hook_library(locks)
sonde_hook_library(io)
