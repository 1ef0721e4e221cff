#include "exact/runtime/tool.h"

#include "exact/runtime/failure.h"

struct tool *tools;
struct metric_record event_names[EVENT_LIMIT] = {[EVENT_INSTRUCTIONS] = {"Ir", "instructions"}};
unsigned event_count = 1;
uint32_t late_events;

void tool_add(struct tool *tool)
{
    struct tool **link = &tools;
    while (*link)
        link = &(*link)->next;
    *link = tool;
}

unsigned event_add(const char *name, const char *unit)
{
    if (event_count == EVENT_LIMIT)
        give_up("the exact engine counts at most %lu events at once.", (uint64_t)EVENT_LIMIT);
    event_names[event_count] = (struct metric_record){name, unit};
    return event_count++;
}

unsigned event_add_late(const char *name, const char *unit)
{
    late_events |= 1U << event_count;
    return event_add(name, unit);
}
