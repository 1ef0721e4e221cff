/* What passes between the sampler and a library of src/optional_hooks/. They share only one symbol,
 * the library's `sonde_NAME_hooks`, since any other might be a name of the program's too. */
#pragma once

#include "sampler/periods/tally.h"
#include "sampler/ticks.h"

/* Those without a comment are as in extension.h, tally.h and ticks.h. */
struct sampler_services {
    uint32_t (*present_stack)(uintptr_t return_address);
    struct call_context *(*call_context)(uintptr_t return_address);
    uint32_t (*address_stack)(uintptr_t address);
    /* One frame at a static variable's address; NO_STACK for other memory. */
    uint32_t (*data_stack)(const void *address);
    void (*tally_init)(struct tally *tally, enum tally_table table);
    /* Leaves out what lies past --duration. */
    void (*tally_add_lasting)(struct tally *tally, struct sums sums, uint64_t began, uint64_t now);
    void (*tallies_put)(enum tally_table table, const struct flush *flush, put_tally_row *put_row,
                        void *context);
    struct period (*period_now)(void);
    /* In nanoseconds. */
    double (*tick_length)(void);
    uint64_t (*elapsed)(void);
    /* Whether --duration is over. Costs a system call if that was given. */
    bool (*is_past_deadline)(void);
    void (*note)(bool is_warning, const char *text);
    /* As in the thread's record. NO_ID in a thread that is not sampled, or no longer. */
    uint32_t (*thread_number)(void);
    /* Writes what there is, unless another thread is doing so. Needs little stack. */
    void (*flush_now)(void);
    /* Whether the program has a seccomp filter of its own, which may kill it for a system call. */
    bool (*has_own_filter)(void);
};

/* Called as extension.h says of its calls with the same names. */
struct hook_library {
    void (*start_image)(const struct sampler_services *services, bool is_forked);
    void (*end_thread)(void);  /* This and the next may be NULL. */
    void (*before_exit)(void); /* After the last destructor, if the program calls exit. */
    void (*flush)(const struct flush *flush);
};
