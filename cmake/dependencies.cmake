set(setup_hint "Run scripts/setup, or see docs/reference/dependencies.md.")

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TOOL_LIBRARIES IMPORTED_TARGET glib-2.0>=2.68 jansson>=2.13
    libdw libelf liblzma libzstd zlib)
if(NOT TOOL_LIBRARIES_FOUND)
    message(FATAL_ERROR
        "GLib 2.68, Jansson 2.13, elfutils, liblzma, zstd or zlib is missing. ${setup_hint}")
endif()

# The unwinder takes DWARF's constants from elfutils without linking it.
include_directories(SYSTEM ${TOOL_LIBRARIES_INCLUDE_DIRS})

find_library(ZYDIS_LIBRARY Zydis)
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h)
find_library(IBERTY_LIBRARY iberty)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h)
foreach(part ZYDIS_LIBRARY ZYDIS_INCLUDE_DIR IBERTY_LIBRARY IBERTY_INCLUDE_DIR)
    if(NOT ${part})
        message(FATAL_ERROR "${part} was not found. ${setup_hint}")
    endif()
endforeach()

add_library(sonde::zydis INTERFACE IMPORTED)
target_link_libraries(sonde::zydis INTERFACE ${ZYDIS_LIBRARY})
target_include_directories(sonde::zydis INTERFACE ${ZYDIS_INCLUDE_DIR})

add_library(sonde::iberty INTERFACE IMPORTED)
target_link_libraries(sonde::iberty INTERFACE ${IBERTY_LIBRARY})
target_include_directories(sonde::iberty INTERFACE ${IBERTY_INCLUDE_DIR})
