#include "exact/simulation/allocations.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/syscall.h"
#include "exact/counting/calls.h"
#include "exact/runtime/arch/switch.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/text.h"
#include "exact/runtime/tool.h"
#include "exact/simulation/misses.h"
#include "exact/simulation/owners.h"
#include "exact/simulation/static_data.h"

enum {
    NO_ARGUMENT = 0xff,
    ENTRY_LIMIT = 256,
};

static const uint64_t largest_stack = UINT64_C(64) << 30;

struct allocator {
    const char *name;
    uint8_t size, factor, result; /* Which arguments those are. */
};

/* The operators new of the C++ library call malloc, but those of other allocators do not. */
static const struct allocator allocators[] = {
    {"malloc", 0, NO_ARGUMENT, NO_ARGUMENT},
    {"calloc", 0, 1, NO_ARGUMENT},
    {"realloc", 1, NO_ARGUMENT, NO_ARGUMENT},
    {"memalign", 1, NO_ARGUMENT, NO_ARGUMENT},
    {"aligned_alloc", 1, NO_ARGUMENT, NO_ARGUMENT},
    {"posix_memalign", 2, NO_ARGUMENT, 0},
    {"valloc", 0, NO_ARGUMENT, NO_ARGUMENT},
    {"_Znwm", 0, NO_ARGUMENT, NO_ARGUMENT},
    {"_Znam", 0, NO_ARGUMENT, NO_ARGUMENT},
    {"_ZnwmSt11align_val_t", 0, NO_ARGUMENT, NO_ARGUMENT},
    {"_ZnamSt11align_val_t", 0, NO_ARGUMENT, NO_ARGUMENT},
};

/* They are added under the translator lock. */
static struct entry {
    struct place place;
    const struct allocator *allocator;
} entries[ENTRY_LIMIT];
static atomic_uint entry_count;
static uint64_t heap_end;

static const struct allocator *allocator_at(struct place place)
{
    for (const struct entry *entry = entries, *end = entries + atomic_load(&entry_count);
         entry < end; entry++) {
        if (is_same_place(entry->place, place))
            return entry->allocator;
    }
    return NULL;
}

/* Reading the name of every symbol of every library would slow the start. */
static bool may_hold_allocator(const struct module *module, const Elf64_Shdr *section)
{
    if (section->sh_type != SHT_DYNSYM)
        return section->sh_type == SHT_SYMTAB && module->record.kind == MODULE_PROGRAM;
    const char *name = text_file_name(module->record.path);
    bool may_hold = module->record.kind == MODULE_PROGRAM || text_after(name, "libc.") ||
                    text_after(name, "libc-") || text_after(name, "ld-musl");
    for (; *name && !may_hold; name++)
        may_hold = text_after(name, "alloc");
    return may_hold;
}

static void find_allocators(const struct module *module, const struct elf_file *file,
                            const Elf64_Shdr *section)
{
    struct byte_reader table = elf_range(file, section->sh_offset, section->sh_size);
    for (const Elf64_Sym *symbol; (symbol = (const void *)bytes_take(&table, sizeof *symbol));) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_text(file, section->sh_link, symbol->st_name);
        struct place place = {module, symbol->st_value};
        for (size_t index = 0; index < sizeof allocators / sizeof *allocators; index++) {
            if (text_equal(name, allocators[index].name) && !allocator_at(place) &&
                entry_count < ENTRY_LIMIT) {
                entries[entry_count] = (struct entry){place, &allocators[index]};
                entry_count++;
            }
        }
    }
}

static void module_added(struct module *module, const struct elf_file *file)
{
    claim_static_data(module, file);
    for (unsigned index = 0; index < file->section_count; index++) {
        if (may_hold_allocator(module, &file->sections[index]))
            find_allocators(module, file, &file->sections[index]);
    }
}

static bool observes(struct edge *edge)
{
    return allocator_at(edge->target);
}

static uint64_t argument(const struct thread *thread, unsigned index, uint64_t otherwise)
{
    return index == NO_ARGUMENT ? otherwise : registers_argument(&thread->machine.registers, index);
}

static void entered(struct thread *thread, struct frame *frame)
{
    const struct allocator *allocator = allocator_at(edge_of(frame)->target);
    struct open_allocation *open = &core_of(thread)->allocation;
    if (allocator && open->stack_pointer < frame->stack_pointer)
        *open = (struct open_allocation){frame->stack_pointer,
                                         argument(thread, allocator->size, 0) *
                                             argument(thread, allocator->factor, 1),
                                         argument(thread, allocator->result, 0)};
}

/* A context past the limit may be forgotten, and its number used again. */
static uint32_t owner_for(const struct frame *frame)
{
    uint32_t node = nodes[node_of(frame)].context;
    return nodes[node].is_kept && FIRST_HEAP_OWNER + node + 1 < OWNER_LIMIT
               ? FIRST_HEAP_OWNER + node
               : OWNER_ALLOCATOR;
}

static void leaving(struct thread *thread, struct frame *frame)
{
    struct open_allocation *open = &core_of(thread)->allocation;
    if (open->stack_pointer != frame->stack_pointer)
        return;
    open->stack_pointer = 0;
    uint64_t address = registers_result(&thread->machine.registers);
    /* It may also be left by an exception. */
    if (STACK_POINTER(thread) != frame->stack_pointer + RETURN_ADDRESS_SIZE ||
        (open->result_place &&
         ((int)address != 0 ||
          !guarded_copy(&address, (const void *)open->result_place, sizeof address))) ||
        address == 0)
        return;
    misses_settle(thread);
    claim_addresses((struct address_range){address, open->size}, owner_for(frame));
}

static void after_system_call(struct thread *thread)
{
    const struct simulated_core *core = core_of(thread);
    const struct system_call call = registers_system_call(&thread->machine.registers);
    const uint64_t *arguments = call.arguments;
    uint64_t address = registers_result(&thread->machine.registers);
    if (syscall_failed((long)address))
        return;
    uint32_t owner = core->allocation.stack_pointer ? OWNER_ALLOCATOR : owner_for(thread->top);
    if (core->system_call == SYS_brk) {
        if (heap_end && address > heap_end)
            claim_addresses((struct address_range){heap_end, address - heap_end}, owner);
        heap_end = address;
    } else if (core->system_call == SYS_mremap) {
        claim_addresses((struct address_range){address, arguments[2]}, owner);
    } else if (core->system_call == SYS_mmap && !(arguments[2] & PROT_EXEC) &&
               !(arguments[3] & MAP_FIXED)) {
        /* The others are parts of modules, or of something that has been claimed. */
        claim_addresses((struct address_range){address, arguments[1]},
                        arguments[3] & MAP_STACK ? OWNER_STACK : owner);
    }
}

/* The first stack grows without a system call. Whatever is mapped in its way claims its own. */
static void claim_first_stack(void)
{
    struct rlimit limit = {0};
    raw_syscall(SYS_getrlimit, RLIMIT_STACK, &limit);
    uint64_t size = limit.rlim_cur < largest_stack ? limit.rlim_cur : largest_stack;
    uint64_t top = (uint64_t)getauxval(AT_EXECFN);
    claim_addresses((struct address_range){top - size, size}, OWNER_STACK);
}

void allocations_tool_add(void)
{
    static struct tool tool = {
        .module_added = module_added,
        .observes = observes,
        .entered = entered,
        .leaving = leaving,
        .after_system_call = after_system_call,
    };
    owners_init();
    claim_first_stack();
    tool_add(&tool);
}
