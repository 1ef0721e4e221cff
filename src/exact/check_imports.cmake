# Fails if the engine calls the C library, which would overwrite the program's vector registers.
# The few exceptions are called only before the program starts.
set(allowed "^(Zydis|__libc_start_main|__cxa_finalize|__gmon_start__|_ITM_|getauxval|strerror)")

execute_process(COMMAND ${NM} --dynamic --undefined-only ${ENGINE} OUTPUT_VARIABLE listing)
string(REGEX MATCHALL "[^ \n]+\n" imports "${listing}")
list(FILTER imports EXCLUDE REGEX ${allowed})
if(imports)
    file(REMOVE ${ENGINE})
    message(FATAL_ERROR "The exact engine must not use these from a library:\n" ${imports})
endif()
