cmake_minimum_required(VERSION 3.18)
project(sonde VERSION 2.0.0 LANGUAGES C ASM)

include(cmake/architecture.cmake)

option(SONDE_WERROR "Treat compiler warnings as errors" OFF)
option(SONDE_TESTS "Build the tests (needs cmocka and pytest)" OFF)
option(SONDE_SANITIZE "Build the sonde program, but not the engines, with ASan and UBSan" OFF)
option(SONDE_FUZZ "Build the fuzz targets; see scripts/fuzz" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Finds libraries that were not in the system's folders, as with conda or Spack.
option(CMAKE_INSTALL_RPATH_USE_LINK_PATH "Keep the libraries' folders in installed programs" ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${SONDE_WERROR}>:-Werror>)
include_directories(src ${PROJECT_BINARY_DIR}/include)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

foreach(folder base recording unwind python stacks sampler optional_hooks exact relay
               support symbols perf profile analysis formats observer launch callgrind cli)
    add_subdirectory(src/${folder})
endforeach()
add_subdirectory(viewer)

# The build folder has the layout of an installation.
configure_file(include/sonde.h include/sonde.h COPYONLY)
configure_file(include/sonde.f90 include/sonde.f90 COPYONLY)

if(SONDE_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
if(SONDE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/packaging.cmake)
