/* The compilers, OpenMP runtimes and MPI that are at hand, and what a given program was built with.
 */
#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "cli/doctor/checks.h"
#include "launch/program.h"
#include "symbols/debug_data.h"

struct compiler {
    const char *name;
    const char *source;
    const char *text;
};

#define C_SOURCE "trial.c", "int main(void) { return 0; }\n"
#define FORTRAN_SOURCE "trial.f90", "program trial\nprint *, 1\nend program\n"

static const struct compiler compilers[] = {
    {"gcc", C_SOURCE},       {"clang", C_SOURCE},          {"icx", C_SOURCE},
    {"nvc", C_SOURCE},       {"gfortran", FORTRAN_SOURCE}, {"flang", FORTRAN_SOURCE},
    {"ifx", FORTRAN_SOURCE}, {"ifort", FORTRAN_SOURCE},    {"nvfortran", FORTRAN_SOURCE},
};

/* The DWARF version of the first unit whose lines can be read, or 0. Sets `fault` as in struct
 * debug_data. */
static unsigned line_table_version(struct binary *binary, char **fault)
{
    binary_find_debug_file(binary);
    if (!binary->debug_path) {
        *fault = describe_stale_debug_file(binary);
        return 0;
    }
    struct debug_data *data = debug_data_open(binary);
    Dwarf_CU *unit = NULL;
    Dwarf_Half version = 0;
    Dwarf_Die root;
    Dwarf_Lines *lines;
    size_t count = 0;
    while (count == 0 &&
           dwarf_get_units(data->dwarf, unit, &unit, &version, NULL, &root, NULL) == 0) {
        dwarf_getsrclines(&root, &lines, &count);
        debug_data_tree(data, binary, &root);
    }
    *fault = g_strdup(data->fault);
    debug_data_close(data);
    return count > 0 ? version : 0;
}

static void examine_compiler(struct examination *examination, const struct compiler *compiler)
{
    g_autofree char *source = g_build_filename(examination->scratch, compiler->source, NULL);
    g_autofree char *program = g_build_filename(examination->scratch, compiler->name, NULL);
    g_autofree char *complaint = NULL;
    if (!g_file_set_contents(source, compiler->text, -1, NULL) ||
        !try_command((const char *[]){compiler->name, "-O2", "-g", source, "-o", program, NULL},
                     &complaint)) {
        diagnose(examination, compiler->name, VERDICT_NOTE, NULL,
                 "it could not build a trial program: %s", complaint ? complaint : source);
        return;
    }
    struct binary *binary = binary_open(program);
    g_autofree char *fault = NULL;
    unsigned version = binary ? line_table_version(binary, &fault) : 0;
    g_clear_pointer(&binary, binary_close);
    if (version)
        diagnose(examination, compiler->name, VERDICT_GOOD, NULL, "-O2 -g gives lines (DWARF %u)",
                 version);
    else
        diagnose(examination, compiler->name, VERDICT_NOTE,
                 "Try -gdwarf-4 -gz=none. Function names need no debug data.",
                 "-O2 -g gives no lines that sonde can read");
}

static void examine_openmp(struct examination *examination)
{
    static const char *const runtimes[][2] = {
        {"libgomp.so.1", "GCC's libgomp"},
        {"libomp.so.5", "LLVM's libomp"},
        {"libomp.so", "LLVM's libomp"},
        {"libiomp5.so", "Intel's libiomp5"},
    };
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(runtimes); index++) {
        if (!strstr(found->str, runtimes[index][1]) &&
            dlopen(runtimes[index][0], RTLD_LAZY | RTLD_LOCAL))
            g_string_append_printf(found, "%s%s", found->len ? ", " : "", runtimes[index][1]);
    }
    if (found->len > 0)
        diagnose(examination, "OpenMP", VERDICT_GOOD, NULL, "sonde openmp understands %s",
                 found->str);
    else
        diagnose(examination, "OpenMP", VERDICT_NOTE,
                 "GCC's, LLVM's and Intel's work once a program brings them.",
                 "no runtime is on the library path");
}

static void examine_mpi(struct examination *examination)
{
    g_autofree char *version = NULL;
    if (!try_command((const char *[]){"mpirun", "--version", NULL}, &version))
        diagnose(examination, "MPI", VERDICT_NOTE,
                 "Load your MPI module. Under srun, ranks need no mpirun.", "there is no mpirun");
    else if (strstr(version, "Open MPI") || strstr(version, "OpenRTE"))
        diagnose(examination, "MPI", VERDICT_GOOD, NULL, "sonde mpi understands %s", version);
    else if (strstr(version, "HYDRA") || strstr(version, "Intel"))
        diagnose(examination, "MPI", VERDICT_GOOD, NULL,
                 "sonde mpi understands MPICH and its kin, whose mpirun this is");
    else
        diagnose(
            examination, "MPI", VERDICT_NOTE,
            "Ranks are sampled, but calls are measured only for the ABIs of Open MPI and MPICH.",
            "unknown: %s", version);
}

void examine_toolchain(struct examination *examination)
{
    for (size_t index = 0; index < G_N_ELEMENTS(compilers); index++) {
        g_autofree char *path = g_find_program_in_path(compilers[index].name);
        if (path)
            examine_compiler(examination, &compilers[index]);
    }
    examine_openmp(examination);
    examine_mpi(examination);
}

void examine_program(struct examination *examination, const char *name, const char *path)
{
    g_autoptr(GError) obstacle = NULL;
    if (!program_check_samplable(name, path, &obstacle))
        diagnose(examination, "program", VERDICT_NOTE, NULL, "%s",
                 g_strdelimit(obstacle->message, "\n", ' '));
    else if (program_is_static(path))
        diagnose(examination, "program", VERDICT_NOTE,
                 "It is sampled from outside, without timings of MPI and OpenMP.",
                 "%s is statically linked", name);
    struct binary *binary = binary_open(path);
    if (!binary) {
        diagnose(examination, "program", VERDICT_GOOD, NULL,
                 "%s is no ELF file; if it is a script, all that it runs is recorded", name);
        return;
    }
    g_autofree char *fault = NULL;
    unsigned version = line_table_version(binary, &fault);
    if (fault)
        diagnose(examination, "program", VERDICT_NOTE, NULL, "%s %s", name, fault);
    else if (version)
        diagnose(examination, "program", VERDICT_GOOD, NULL, "%s has function names and lines",
                 name);
    else if (binary->debug_elf || binary->mini_debug || elf_find_section(binary->elf, ".symtab"))
        diagnose(examination, "program", VERDICT_NOTE,
                 "Add -g for lines and inlined functions. It does not slow the program.",
                 "%s has function names, but no lines", name);
    else
        diagnose(examination, "program", VERDICT_NOTE,
                 "Functions that it does not export are shown by address. Install its debug "
                 "package, or build it with -g.",
                 "%s is stripped", name);
    binary_close(binary);
}
