#include "exact/translator/traces.h"

#include "exact/translator/code_cache.h"
#include "exact/translator/debts.h"
#include "exact/translator/paths.h"
#include "exact/translator/x86_64/builder.h"
#include "exact/translator/x86_64/path_code.h"

enum {
    CODE_ALIGNMENT = 32
};

/* A return's path leads to no block, so it is never unlinked and can follow at once. */
static struct path *end_trace(struct exit *exit, const struct path *model)
{
    struct path *last = path_copy_last(exit, model);
    if (exit->kind == EXIT_RETURN) {
        emit_path(last, NULL, NULL);
        return NULL;
    }
    emit_exit_jump(exit, ALWAYS);
    return last;
}

struct path *trace_build(const struct route *route)
{
    code_cache.hot.next += -(uintptr_t)code_cache.hot.next % CODE_ALIGNMENT;
    const uint8_t *start = code_cache.hot.next;
    const struct debt *debt = NULL;
    const struct leg *leg = route->legs;
    for (; leg < &route->legs[route->count - 1]; leg++) {
        struct copy copy = block_copy(leg->path, debt, true);
        struct path *path = path_copy(copy.exit, leg->path, leg->next);
        debt = debt_after(path, copy.stack_use);
        emit_leg(path, debt->innermost);
    }
    struct path *unlinked = end_trace(block_copy(leg->path, debt, false).exit, leg->path);
    __atomic_store_n(&route->legs[0].path->block->trace, start, __ATOMIC_RELEASE);
    return unlinked;
}
