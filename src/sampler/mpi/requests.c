#include "sampler/mpi/requests.h"

#include "base/pages.h"
#include "sampler/mpi/handle_table.h"
#include "sampler/mpi/library.h"

struct request {
    struct site *site; /* While a receive is under way. */
    /* Once a request is complete, another thread may be given its handle before we come to it. */
    uint32_t serial;
    uint32_t seen_in; /* The last wait or test that was given it. */
    bool is_persistent;
    bool is_active;
    bool is_cancelled; /* The program has asked for that. */
    struct posted posted;
    struct transfer transfer; /* Of a persistent one. */
};

struct awaited {
    uint32_t id;       /* In the table, or NO_ID if it is not followed. */
    struct site *site; /* NULL for a request that is no receive. */
    uint32_t serial;
    uint32_t operation_count;
};

static const size_t room_per_request = sizeof(struct awaited) + LARGEST_STATUS;

static struct handle_table requests = {.entry_size = sizeof(struct request)};
static uint32_t completion_count;

static void start(struct request *request, const struct transfer *transfer,
                  const struct timing *timing)
{
    request->site = transfer->awaits_status ? timing->site : NULL;
    request->is_active = true;
    request->is_cancelled = false;
    operations_start(&request->posted, timing);
}

static void track(const struct mpi_call *call, const struct transfer *transfer,
                  const struct timing *timing)
{
    bool is_persistent = call_has(call, ROLE_PERSISTENT_REQUEST);
    const void *handle =
        call_pointer(call, is_persistent ? ROLE_PERSISTENT_REQUEST : ROLE_NEW_REQUEST);
    struct request *request = handle_table_add(&requests, handle_at(handle, 0));
    if (!request)
        return;
    request->serial++;
    request->is_persistent = is_persistent;
    operations_describe(call, &request->posted);
    if (is_persistent) {
        request->site = NULL;
        request->is_active = false;
        request->transfer = *transfer;
    } else {
        start(request, transfer, timing);
    }
}

void requests_account(const struct mpi_call *call, const struct timing *timing)
{
    struct transfer transfer = {0};
    bool moves_bytes = call->function->rule > RULE_START;
    if (moves_bytes)
        find_transfer(call, &transfer);
    if (call_has(call, ROLE_NEW_REQUEST) || call_has(call, ROLE_PERSISTENT_REQUEST)) {
        track(call, &transfer, timing);
    } else {
        operations_pass(call, timing);
        if (transfer.awaits_status)
            transfer.received = mpi.abi.status_bytes(call_pointer(call, ROLE_STATUSES));
    }
    if (moves_bytes && !call_has(call, ROLE_PERSISTENT_REQUEST))
        mpi_totals_add_transfer(timing->site, &transfer);
}

void requests_start(const struct mpi_call *call, const struct timing *timing)
{
    const void *handles = call_pointer(call, ROLE_REQUESTS);
    for (int64_t index = 0; index < call_count(call, ROLE_COUNT); index++) {
        struct request *request = handle_table_find(&requests, handle_at(handles, index));
        if (!request || !request->is_persistent)
            continue;
        mpi_totals_add_transfer(timing->site, &request->transfer);
        start(request, &request->transfer, timing);
    }
}

void requests_ready(const struct mpi_call *call, const struct timing *timing)
{
    struct request *request =
        handle_table_find(&requests, handle_value(*call_argument(call, ROLE_READY_REQUEST)));
    int64_t count = call_count(call, ROLE_COUNT);
    if (call_has(call, ROLE_FIRST_PARTITION))
        count += 1 - (int64_t)call_int(call, ROLE_FIRST_PARTITION);
    if (request && request->posted.unready > 0)
        operations_ready(&request->posted, (int)count, timing);
}

void requests_cancel(word request)
{
    struct request *entry = handle_table_find(&requests, request);
    if (entry)
        entry->is_cancelled = true;
}

void requests_forget(word request)
{
    struct request *entry = handle_table_find(&requests, request);
    if (!entry)
        return;
    /* No status will tell, so the program is taken to know that no message has come. */
    if (entry->is_active && entry->is_cancelled)
        operations_withdraw(&entry->posted);
    *entry = (struct request){.serial = entry->serial + 1};
}

void completion_deinit(struct completion *completion)
{
    if (completion->awaited)
        pages_free(completion->awaited, completion->capacity * room_per_request);
    *completion = (struct completion){0};
}

void completion_move(struct completion *to, struct completion *from)
{
    completion_deinit(to);
    to->awaited = from->awaited;
    to->capacity = from->capacity;
    *from = (struct completion){0};
}

static __attribute__((cold, noinline)) bool make_room(struct completion *completion, int64_t count)
{
    completion_deinit(completion);
    completion->awaited = pages_allocate(2 * (size_t)count * room_per_request);
    completion->capacity = completion->awaited ? 2 * (uint32_t)count : 0;
    return completion->awaited != NULL;
}

static void add_partners(struct presence *presence, const struct posted *posted)
{
    if (posted->receives)
        presence_add_partner(presence, PARTNER_SOURCE, posted->communicator, posted->source,
                             posted->receive_tag);
    if (posted->sends)
        presence_add_partner(presence, PARTNER_DESTINATION, posted->communicator,
                             posted->destination, posted->send_tag);
    if (posted->shape > SHAPE_MESSAGES)
        presence_add_partner(presence, PARTNER_SOME_MEMBERS, posted->communicator, 0, 0);
}

void completion_prepare(struct completion *completion, const struct mpi_call *call,
                        struct presence *presence)
{
    int64_t count = call_count(call, ROLE_COUNT);
    const void *handles = call_pointer(call, ROLE_REQUESTS);
    completion->is_followed = false;
    if (count <= 0 || !handles || (count > completion->capacity && !make_room(completion, count)))
        return;
    struct awaited *awaited = completion->awaited;
    completion_count++;
    bool has_receive = false, has_active = false;
    for (int64_t index = 0; index < count; index++) {
        uint32_t id = id_map_find(&requests.ids, handle_at(handles, index));
        struct request *request = handle_table_at(&requests, id);
        /* Libraries give one handle to all sends that were complete at once. */
        bool is_new = request && request->is_active && request->seen_in != completion_count;
        if (is_new) {
            request->seen_in = completion_count;
            add_partners(presence, &request->posted);
        }
        awaited[index] = is_new ? (struct awaited){id, request->site, request->serial,
                                                   operations_count(&request->posted)}
                                : (struct awaited){.id = NO_ID};
        has_receive |= awaited[index].site != NULL;
        has_active |= is_new;
    }
    word *statuses = call_argument(call, ROLE_STATUSES);
    completion->is_followed = has_active;
    if (has_receive && *statuses == mpi.abi.status_ignore)
        *statuses = (word)(awaited + count);
}

/* The same four arguments describe all, any and some; MPI_UNDEFINED is negative. */
static int64_t count_done(const struct mpi_call *call, int result)
{
    if (result == MPI_SUCCEEDED && call_found_nothing(call))
        return 0;
    if (call_has(call, ROLE_DONE_COUNT))
        return *(const int *)call_pointer(call, ROLE_DONE_COUNT);
    return call_has(call, ROLE_DONE_INDICES) ? 1 : call_count(call, ROLE_COUNT);
}

/* Returns the request, unless it has ended already. */
static struct request *stop_awaiting(const struct awaited *awaited)
{
    struct request *request = handle_table_at(&requests, awaited->id);
    if (!request || request->serial != awaited->serial || !request->is_active)
        return NULL;
    request->is_active = false;
    return request;
}

static bool was_cancelled(const void *status)
{
    int is_cancelled = 0;
    mpi.test_cancelled(status, &is_cancelled);
    return is_cancelled;
}

/* When one of several requests fails, the call may leave others under way. */
static __attribute__((cold, noinline)) bool is_pending(struct mpi_call call, int64_t done,
                                                       int result)
{
    word statuses = *call_argument(&call, ROLE_STATUSES);
    if (statuses == mpi.abi.status_ignore || library_error_class(result) != mpi.abi.error_in_status)
        return false;
    const int *status = (const int *)(statuses + (word)done * mpi.abi.status_size);
    return status[mpi.abi.status_source + 2] == mpi.abi.pending;
}

void completion_finish(const struct completion *completion, const struct mpi_call *call,
                       const struct timing *timing, int result)
{
    if (!completion->is_followed)
        return;
    const int *indices =
        call_has(call, ROLE_DONE_INDICES) ? call_pointer(call, ROLE_DONE_INDICES) : NULL;
    const char *statuses = call_pointer(call, ROLE_STATUSES);
    int64_t count = count_done(call, result);
    /* A failed call may have left its results unset. */
    for (int64_t done = 0; indices && done < count; done++) {
        if (indices[done] < 0 || indices[done] >= call_count(call, ROLE_COUNT))
            count = done;
    }
    uint32_t siblings = 0;
    for (int64_t done = 0; done < count; done++)
        siblings += completion->awaited[indices ? indices[done] : done].operation_count;
    for (int64_t done = 0; done < count; done++) {
        if (result != MPI_SUCCEEDED && is_pending(*call, done, result))
            continue;
        const struct awaited *awaited = &completion->awaited[indices ? indices[done] : done];
        const char *status = awaited->site ? statuses + done * mpi.abi.status_size : NULL;
        uint64_t bytes = status ? mpi.abi.status_bytes(status) : 0;
        if (bytes > 0)
            solo_tally_add(&awaited->site->totals, SITE_RECEIVED, bytes);
        struct request *request = stop_awaiting(awaited);
        if (request && request->is_cancelled && status && was_cancelled(status))
            operations_withdraw(&request->posted);
        else if (request)
            operations_end(&request->posted, timing, status, siblings);
    }
}
