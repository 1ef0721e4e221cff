#include "sampler/mpi/memberships.h"

#include "stacks/stable_array.h"

struct membership {
    word handle; /* 0 unless it is live. */
    struct communicator communicator;
    bool is_written;
};

static struct stable_array memberships;

static struct membership *membership_at(uint32_t index)
{
    return stable_array_at(&memberships, index, sizeof(struct membership));
}

void membership_begin(uint32_t *slot, word handle, const struct communicator *communicator)
{
    if (*slot == 0 && (*slot = stable_array_add(&memberships, sizeof(struct membership)) + 1) == 0)
        return;
    struct membership *membership = membership_at(*slot - 1);
    membership->communicator = *communicator;
    membership->is_written = false;
    __atomic_store_n(&membership->handle, handle, __ATOMIC_RELEASE);
}

void membership_end(uint32_t slot)
{
    if (slot)
        __atomic_store_n(&membership_at(slot - 1)->handle, 0, __ATOMIC_RELEASE);
}

uint64_t membership_identity(word handle)
{
    for (uint32_t index = 0; index < stable_array_count(&memberships); index++) {
        if (__atomic_load_n(&membership_at(index)->handle, __ATOMIC_ACQUIRE) == handle)
            return membership_at(index)->communicator.identity;
    }
    return UNKNOWN_COMMUNICATOR;
}

void memberships_put(const struct flush *flush)
{
    for (uint32_t index = 0; index < stable_array_count(&memberships); index++) {
        struct membership *membership = membership_at(index);
        if (!__atomic_load_n(&membership->handle, __ATOMIC_ACQUIRE) ||
            (membership->is_written && !flush->from_start))
            continue;
        membership->is_written = true;
        const struct communicator *communicator = &membership->communicator;
        record_begin(flush->out, RECORD_MPI_MEMBERSHIP);
        record_put_number(flush->out, communicator->identity);
        record_put_number(flush->out, (uint64_t)communicator->rank);
        record_put_number(flush->out, communicator->is_inter + communicator->is_second_side);
        record_end(flush->out);
    }
}
