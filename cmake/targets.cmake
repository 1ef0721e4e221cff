# The build tree mirrors an installation, so sonde finds its engines the same way in both.
set(SONDE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(SONDE_ENGINE_DIR ${PROJECT_BINARY_DIR}/lib/sonde)

# For code that runs inside the profiled program, where %fs may not be ours.
set(SONDE_FREESTANDING_FLAGS -fno-stack-protector -U_FORTIFY_SOURCE)

# The sampler's link check can only drop what is unreachable if each function has its own section.
set(SONDE_SAMPLER_FLAGS ${SONDE_FREESTANDING_FLAGS} -ffunction-sections -fdata-sections)

# What all code of the sonde program, as opposed to the engines, is built with.
add_library(sonde_tool INTERFACE)
target_link_libraries(sonde_tool INTERFACE PkgConfig::TOOL_LIBRARIES Threads::Threads m)
if(SONDE_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(sonde_tool INTERFACE ${sanitizers} $<$<NOT:$<CONFIG:Debug>>:-O1>
                                                -fno-omit-frame-pointer)
    target_link_options(sonde_tool INTERFACE ${sanitizers})
endif()
if(SONDE_FUZZ)
    # A Debug build mutates blindly. Guided by coverage, one seed would give other inputs each time.
    target_compile_options(sonde_tool INTERFACE $<$<NOT:$<CONFIG:Debug>>:-fsanitize=fuzzer-no-link>)
    # clang alone objects to NULL + 0, which is how a loop over an empty array starts.
    target_compile_options(sonde_tool INTERFACE -fno-sanitize=pointer-overflow)
    # Parsing it again and again would be half of a quick build.
    target_precompile_headers(sonde_tool INTERFACE <glib.h>)
endif()

# A static library of every source below the current folder, which may use the libraries in ARGN.
function(sonde_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()
