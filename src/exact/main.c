/* sonde-exact runs a program from translated code and counts what it does.
 * docs/internals/exact-engine.md explains how. */
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "base/syscall.h"
#include "exact/callgrind/callgrind.h"
#include "exact/counting/stacks.h"
#include "exact/dispatcher/dispatcher.h"
#include "exact/dispatcher/openmp.h"
#include "exact/dispatcher/phases.h"
#include "exact/kernel/children.h"
#include "exact/kernel/exec.h"
#include "exact/kernel/signal_actions.h"
#include "exact/launcher.h"
#include "exact/program/guest_memory.h"
#include "exact/program/handover.h"
#include "exact/program/loader.h"
#include "exact/program/regions.h"
#include "exact/runtime/arch/processor.h"
#include "exact/runtime/files.h"
#include "exact/runtime/text.h"
#include "exact/runtime/world.h"
#include "exact/simulation/simulation.h"

enum {
    STACK_ALIGNMENT_BITS = 128,
    FIRST_FLAGS = 0x202,
};

struct program program;

static struct thread *create_first_thread(const struct handover *handover)
{
    static struct process process;
    struct thread *thread = thread_create(&process);
    thread->signals.is_held = true;
    thread->signals.program_mask = handover->signal_mask;
    thread->machine.registers.flags = FIRST_FLAGS;
    thread_adopt(thread);
    world_add(thread);
    signal_actions_init(&process);
    return thread;
}

/* The program gets the rest of the stack that the kernel made, which grows as it expects. */
static _Noreturn void run(const struct handover *handover, const struct start_block *start)
{
    processor_init();
    callgrind_tools_add();
    openmp_tool_add();
    phases_tool_add();
    simulation_init();
    struct thread *thread = create_first_thread(handover);
    dispatcher_init();
    struct loaded_program loaded = load_program(handover->descriptor);
    /* Finding the vDSO takes a descriptor, which the program's threads could later notice. */
    region_at(getauxval(AT_SYSINFO_EHDR));
    raw_syscall(SYS_prctl, PR_SET_NAME, text_file_name(handover->name));

    uint64_t *words =
        __builtin_alloca_with_align(start_block_words(start) * sizeof *words, STACK_ALIGNMENT_BITS);
    start_block_write(start, &loaded, words);
    STACK_POINTER(thread) = (uint64_t)words;
    PROGRAM_COUNTER(thread) = loaded.first_instruction;
    stacks_begin(thread);
    begin_process(thread, *handover->process_file ? handover->process_file : NULL);
    hand_launcher_to_sonde(thread, handover->name);
    processor_reset();
    thread_run(thread);
}

int main(int argument_count, char **arguments, char **environment)
{
    static char engine[PATH_MAX];
    static char executable[PATH_MAX];
    (void)argument_count;
    file_read_link("/proc/self/exe", engine);
    program = (struct program){executable, engine, (const char *const *)arguments,
                               (const char *const *)environment};
    const void *auxiliary_vector = environment + count_texts(program.environment) + 1;

    struct handover handover;
    if (!handover_receive(&handover, environment))
        launch((const char **)arguments, program.environment);
    file_path_of(handover.descriptor, executable);
    run(&handover, &(struct start_block){program.arguments, program.environment, auxiliary_vector,
                                         handover.name});
}
