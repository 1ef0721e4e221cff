#include "sampler/mpi/intercept.h"

#include <pthread.h>
#include <unistd.h>

#include "recording/rank.h"
#include "sampler/linking/interpose.h"
#include "sampler/mpi/groups.h"
#include "sampler/mpi/library.h"
#include "sampler/mpi/presence.h"
#include "sampler/mpi/recent_time.h"
#include "sampler/mpi/requests.h"
#include "sampler/ticks.h"

struct mpi_thread {
    /* The frame of the call that is being measured. Unlike a flag, it does not stay in force after
     * an error handler has jumped out of the call. */
    uintptr_t measured_frame;
    void *fortran_return_address;
    struct recent_time recent;
    struct completion spare;
};

_Static_assert(sizeof(struct mpi_thread) <= EXTENSION_ROOM, "fits in the thread's room");

typedef int c_function(word, word, word, word, word, word, word, word, word, word, word, word,
                       word);
typedef void fortran_function(word, word, word, word, word, word, word, word, word, word, word,
                              word, word, word, word, word);

/* Below MPI_THREAD_MULTIPLE the program itself lets only one thread into MPI at a time. */
static bool needs_lock;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int open_starts;

static void take_turn(void)
{
    if (needs_lock)
        pthread_mutex_lock(&lock);
}

static void end_turn(void)
{
    if (needs_lock)
        pthread_mutex_unlock(&lock);
}

static struct mpi_thread *state_of(struct sampled_thread *thread)
{
    return (struct mpi_thread *)thread->room[EXTENSION_MPI];
}

/* A function ignores the arguments beyond its own. */
static inline int call_target(void *target, const word *a)
{
    return ((c_function *)target)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                                  a[11], a[12]);
}

static __attribute__((cold, noinline)) void *resolve(const struct mpi_function *function,
                                                     struct entry_point *entry)
{
    void *target = require_real_function(function->name + !entry->is_profiling);
    __atomic_store_n(&entry->target, target, __ATOMIC_RELEASE);
    return target;
}

static __attribute__((cold, noinline)) bool open_totals(void)
{
    if (!library_identify()) {
        sampler_note(true,
                     "The MPI library has none of the ABIs of Open MPI, MPICH and MPI 5, so its "
                     "calls were sampled but not counted.");
        return false;
    }
    mpi_totals_open();
    return true;
}

static void begin_span(const struct sampled_thread *thread)
{
    int rank = 0, size = 1;
    word world = library_world_group();
    mpi.group_rank(world, &rank);
    mpi.group_size(world, &size);
    mpi.group_free(&world);
    struct rank launched;
    if (size == 1 && find_rank((const char *const *)environ, NULL, &launched) &&
        launched.world_size > 1) {
        sampler_note(true, "The launcher started several ranks, but MPI tells each that it is rank "
                           "0 of 1. Start the program with the launcher of the MPI that built it.");
    }
    operation_log_open((uint32_t)size);
    mpi_totals_begin_span((uint32_t)rank, (uint32_t)size, thread->status.id, mpi.version);
}

static const void *session_of(const struct mpi_call *call)
{
    return call_has(call, ROLE_SESSION) ? call_pointer(call, ROLE_SESSION) : NULL;
}

/* The span lasts from the first start of MPI, by MPI_Init or by a session, to the last end. */
static __attribute__((cold, noinline)) void note_start(const void *session,
                                                       const struct sampled_thread *thread)
{
    pthread_mutex_lock(&lock);
    library_note_start(session);
    if (mpi.world)
        groups_communicator(mpi.world);
    if (open_starts++ == 0)
        begin_span(thread);
    needs_lock = mpi.allows_threads;
    pthread_mutex_unlock(&lock);
}

static void prepare(const struct mpi_call *call, struct sampled_thread *thread,
                    struct completion *completion, word *spare_status)
{
    struct presence *presence = presence_of(thread);
    presence_describe(presence, call);
    switch (call->function->rule) {
    case RULE_COMPLETE:
        completion_move(completion, &state_of(thread)->spare);
        completion_prepare(completion, call, presence);
        break;
    case RULE_PROBE:
    case RULE_MATCHING_PROBE:
    case RULE_RECEIVE:
    case RULE_EXCHANGE:
        if (call_has(call, ROLE_STATUSES) &&
            *call_argument(call, ROLE_STATUSES) == mpi.abi.status_ignore)
            *call_argument(call, ROLE_STATUSES) = (word)spare_status;
        break;
    case RULE_FREE_GROUP:
    case RULE_FREE_REQUEST:
        if (call_pointer(call, ROLE_FREED_HANDLE)) {
            (call->function->rule == RULE_FREE_GROUP ? groups_forget : requests_forget)(
                handle_at(call_pointer(call, ROLE_FREED_HANDLE), 0));
        }
        break;
    case RULE_CANCEL:
        if (call_pointer(call, ROLE_REQUESTS))
            requests_cancel(handle_at(call_pointer(call, ROLE_REQUESTS), 0));
        break;
    case RULE_FINALIZE:
        library_note_end(session_of(call));
        if (--open_starts == 0)
            mpi_totals_end_span();
        break;
    default:
        break;
    }
}

/* A message that is too long for its receive is taken all the same. */
static bool has_taken_effect(enum rule rule, int result)
{
    if (result == MPI_SUCCEEDED || rule < RULE_COMPLETE)
        return result == MPI_SUCCEEDED;
    int class = library_error_class(result);
    return class == mpi.abi.truncated || class == mpi.abi.error_in_status;
}

static void account(const struct mpi_call *call, struct sampled_thread *thread,
                    struct timing *timing, struct completion *completion, int result)
{
    enum rule rule = call->function->rule;
    bool has_succeeded = has_taken_effect(rule, result);
    bool was_in_vain = result == MPI_SUCCEEDED && call_found_nothing(call);
    presence_leave(presence_of(thread), was_in_vain);
    take_turn();
    history_add_call(thread, timing, was_in_vain);
    if (call_is_poll(call))
        history_join_polls(timing, was_in_vain);
    if (has_succeeded && call_has(call, ROLE_NEW_COMMUNICATOR))
        groups_note_new(*call);
    if (has_succeeded && rule == RULE_COMPLETE)
        completion_finish(completion, call, timing, result);
    else if (has_succeeded && rule == RULE_START)
        requests_start(call, timing);
    else if (has_succeeded && rule == RULE_READY)
        requests_ready(call, timing);
    else if (has_succeeded)
        requests_account(call, timing);
    end_turn();
    if (rule == RULE_COMPLETE)
        completion_move(&state_of(thread)->spare, completion);
}

/* One instruction can call several functions through a pointer. */
static struct site *find_site(const struct mpi_call *call, struct call_context *context,
                              void *return_address, const struct thread_status *thread)
{
    struct site *last = context->memo;
    if (last && last->function == call->function)
        return last;
    return context->memo = mpi_totals_site(call->function, context->stack, return_address, thread);
}

static int measure(const struct mpi_call *call, void *target, struct sampled_thread *thread,
                   void *return_address)
{
    struct completion completion = {0};
    word spare_status[LARGEST_STATUS / sizeof(word)] = {0};
    struct call_context *context = sampler_call_context((uintptr_t)return_address);
    take_turn();
    struct site *site = find_site(call, context, return_address, &thread->status);
    if (site)
        prepare(call, thread, &completion, spare_status);
    end_turn();
    if (!site)
        return call_target(target, call->arguments);

    uint64_t entered = ticks_now();
    solo_tally_start(&site->totals, entered);
    solo_tally_add(&site->totals, SITE_CALLS, 1);
    recent_time_enter(&state_of(thread)->recent, entered);
    presence_enter(presence_of(thread), call, site, entered);
    /* No sample may come any more: the one kills, and the other may wait asleep. */
    if (call->function->rule == RULE_ABORT || call->function->rule == RULE_FINALIZE)
        sampler_flush();
    int result = call_target(target, call->arguments);
    uint64_t left = ticks_now();
    recent_time_leave(&state_of(thread)->recent, left);
    solo_tally_stop(&site->totals, left);

    account(call, thread, &(struct timing){.site = site, .entered = entered, .left = left},
            &completion, result);
    if (call->function->rule == RULE_INITIALIZE && result == MPI_SUCCEEDED)
        note_start(session_of(call), thread);
    return result;
}

int mpi_intercept(const struct mpi_function *function, struct entry_point *entry, word *arguments,
                  void *return_address)
{
    struct mpi_call call = {function, arguments};
    void *target = __atomic_load_n(&entry->target, __ATOMIC_ACQUIRE);
    if (!target)
        target = resolve(function, entry);

    struct sampled_thread *thread = current_thread;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (!thread || frame < state_of(thread)->measured_frame ||
        !(mpi_totals_is_open() || (function->rule == RULE_INITIALIZE && open_totals())))
        return call_target(target, arguments);

    struct mpi_thread *state = state_of(thread);
    enum activity activity = thread->status.activity;
    state->measured_frame = frame;
    thread->status.activity = ACTIVITY_MPI;
    int result =
        measure(&call, target, thread,
                state->fortran_return_address ? state->fortran_return_address : return_address);
    thread->status.activity = activity == ACTIVITY_MPI ? ACTIVITY_WORKING : activity;
    state->measured_frame = 0;
    return result;
}

void mpi_intercept_fortran(const char *symbol, void **target, const word *arguments,
                           void *return_address)
{
    const word *a = arguments;
    fortran_function *function = __atomic_load_n(target, __ATOMIC_RELAXED);
    if (!function) {
        function = require_real_function(symbol);
        __atomic_store_n(target, (void *)function, __ATOMIC_RELAXED);
    }
    struct mpi_thread *state = current_thread ? state_of(current_thread) : NULL;
    bool is_outermost = state && !state->fortran_return_address;
    if (is_outermost)
        state->fortran_return_address = return_address;
    function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
             a[14], a[15]);
    if (is_outermost)
        state->fortran_return_address = NULL;
}

double mpi_take_share(struct sampled_thread *thread)
{
    return recent_time_take(&state_of(thread)->recent, ticks_now());
}

void mpi_end_thread(struct sampled_thread *thread)
{
    history_end_thread(thread);
    completion_deinit(&state_of(thread)->spare);
}
