#include "exact/callgrind/client_requests.h"

#include "exact/callgrind/tracker.h"
#include "exact/output/recorder.h"
#include "exact/program/guest_memory.h"
#include "exact/runtime/settings.h"

enum {
    RUNNING_ON_VALGRIND = 0x1001,
    FIRST_PRINTF = 0x1401,
    LAST_PRINTF = 0x1404,
    CALLGRIND_DUMP = 0x43540000,
    CALLGRIND_ZERO,
    CALLGRIND_TOGGLE,
    CALLGRIND_DUMP_AT,
    CALLGRIND_START,
    CALLGRIND_STOP,
    CACHEGRIND_START = 0x43470000,
    CACHEGRIND_STOP,
};

static const struct {
    uint32_t code;
    enum deed_kind deed;
} deeds[] = {
    {CALLGRIND_DUMP, DEED_DUMP_AND_WAIT}, {CALLGRIND_ZERO, DEED_ZERO},
    {CALLGRIND_TOGGLE, DEED_TOGGLE},      {CALLGRIND_DUMP_AT, DEED_DUMP_AND_WAIT},
    {CALLGRIND_START, DEED_START},        {CALLGRIND_STOP, DEED_STOP},
    {CACHEGRIND_START, DEED_START},       {CACHEGRIND_STOP, DEED_STOP},
};

static void plan(struct thread *thread, enum deed_kind deed, struct client_request request)
{
    char hint[TRIGGER_SIZE] = "";
    if (request.code == CALLGRIND_DUMP_AT)
        guest_text(hint, sizeof hint - 1, request.argument);
    plan_deed(thread, deed, *hint ? "Client Request: " : "Client Request", hint);
}

void serve_client_request(struct thread *thread, struct client_request request, uint64_t *answer)
{
    static atomic_bool has_warned;
    if (request.code == RUNNING_ON_VALGRIND)
        *answer = 1;
    if (request.code >= FIRST_PRINTF && request.code <= LAST_PRINTF &&
        !atomic_exchange(&has_warned, true))
        recorder_warn(thread->process, "VALGRIND_PRINTF prints nothing under sonde.");
    if ((request.code < CALLGRIND_DUMP) != settings.callgrind.is_cachegrind)
        return;
    for (size_t index = 0; index < sizeof deeds / sizeof *deeds; index++) {
        if (deeds[index].code == request.code) {
            plan(thread, deeds[index].deed, request);
            *answer = 0;
        }
    }
}
