#include "exact/translator/traces.h"

#include "exact/counting/debts.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/paths.h"
#include "exact/x86_64/builder.h"
#include "exact/x86_64/path_code.h"

enum {
    CODE_ALIGNMENT = 32
};

struct path *trace_build(const struct route *route)
{
    code_cache.hot.next += -(uintptr_t)code_cache.hot.next % CODE_ALIGNMENT;
    const struct block *first = NULL;
    const struct debt *debt = NULL;
    for (const struct leg *leg = route->legs;; leg++) {
        struct exit *exit = block_copy(leg->path, debt);
        if (!first)
            first = exit->block;
        if (leg == &route->legs[route->count - 1]) {
            emit_exit_jump(exit, ALWAYS);
            __atomic_store_n(&route->legs[0].path->block->trace, first->code, __ATOMIC_RELEASE);
            return path_copy_last(exit, leg->path);
        }
        struct path *path = path_copy(exit, leg->path, leg->next);
        debt = debt_after(path);
        emit_leg(path, debt->innermost);
    }
}
