#include "profile/loading/load_presence.h"

#include "profile/loading/load_mpi.h"
#include "profile/loading/load_samples.h"
#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

void read_membership(const struct image *image, struct mpi_presences *presences,
                     struct byte_reader *fields)
{
    struct mpi_membership membership = {.process = image->process};
    membership.communicator = bytes_number(fields);
    membership.rank = (uint32_t)bytes_number(fields);
    membership.side = (uint32_t)bytes_number(fields);
    if (membership.side > 2)
        bytes_fail(fields);
    if (!fields->failed)
        array_append(presences->memberships, presences->membership_count, membership);
}

static void read_call(struct mpi_presences *presences, struct mpi_presence *presence,
                      struct byte_reader *fields)
{
    presence->lasted = bytes_number(fields);
    presence->is_polling = bytes_number(fields) != 0;
    presence->has_more_partners = bytes_number(fields) != 0;
    presence->first_partner = presences->partner_count;
    for (uint64_t left = bytes_number(fields); left > 0 && !fields->failed; left--) {
        uint64_t kind = bytes_number(fields);
        struct mpi_partner partner = {.kind = (enum partner_kind)MIN(kind, PARTNER_SOME_MEMBERS)};
        partner.communicator = bytes_number(fields);
        partner.peer = (uint32_t)(bytes_number(fields) - 1);
        partner.tag = (uint32_t)(bytes_number(fields) - 1);
        array_append(presences->partners, presences->partner_count, partner);
        presence->partner_count++;
    }
}

void read_presence(struct image *image, struct mpi_presences *presences, struct byte_reader *fields)
{
    uint64_t recorded = bytes_number(fields);
    struct period period = read_period(fields);
    if (fields->failed || !image_keeps(image, period))
        return;
    while (bytes_left(fields) > 0) {
        struct mpi_presence presence = {.recorded = recorded};
        presence.thread = image_thread(image, bytes_number(fields), 0, fields);
        uint32_t node = image_stack(image, bytes_number(fields), fields);
        presence.last_sample = openmp_tidy_stack(image->profile, node, ACTIVITY_WORKING, true);
        uint64_t site = bytes_number(fields);
        presence.cost = site ? image_mpi_cost(image, site - 1, fields) : NO_ID;
        if (site)
            read_call(presences, &presence, fields);
        if (!fields->failed)
            array_append(presences->threads, presences->thread_count, presence);
    }
}

void mpi_presences_deinit(struct mpi_presences *presences)
{
    g_free(presences->threads);
    g_free(presences->partners);
    g_free(presences->memberships);
}
