#include "analysis/hangs/hang_json.h"
#include "analysis/parallel/mpi_json.h"
#include "analysis/parallel/mpi_waits.h"
#include "analysis/parallel/mpi_warnings.h"
#include "formats/html/sections.h"
#include "support/ranges.h"

enum {
    MATRIX_SIDE_LIMIT = 128,
    CAUSE_LIMIT = 500,
};

static json_t *pack_site(const struct view *view, const struct mpi_analysis *mpi,
                         const struct mpi_site *site)
{
    json_t *item = mpi_site_json(view, mpi, site);
    json_object_set_new(item, "at", pack_location(view, site->location));
    for (uint32_t index = 0; index < site->callers.count; index++) {
        json_object_set_new(json_array_get(json_object_get(item, "callers"), index), "at",
                            pack_location(view, site->callers.items[index].location));
    }
    return item;
}

static json_t *pack_causes(const struct view *view, const struct mpi_analysis *mpi)
{
    uint32_t count;
    g_autofree struct wait_cause *causes = mpi_find_causes(mpi, view, &count);
    json_t *items = json_array();
    for (uint32_t index = 0; index < MIN(count, CAUSE_LIMIT); index++) {
        json_t *item = mpi_cause_json(view, &causes[index]);
        json_object_set_new(item, "at", pack_location(view, causes[index].location));
        json_array_append_new(items, item);
    }
    return items;
}

static json_t *pack_sites(const struct view *view, const struct mpi_analysis *mpi)
{
    json_t *sites = json_array();
    for (uint32_t index = 0; index < mpi->site_count; index++)
        json_array_append_new(sites, pack_site(view, mpi, &mpi->sites[index]));
    return sites;
}

static json_t *pack_ranks(struct page *page, const struct mpi_rank *ranks, uint32_t count)
{
    json_t *table = json_object();
    set_column(page, table, "rank", count, ranks[row].rank);
    set_column(page, table, "useful", count, ranks[row].useful);
    set_column(page, table, "inMpi", count, ranks[row].in_mpi);
    json_t *hosts = add_member(table, "host", json_array());
    for (uint32_t index = 0; index < count; index++)
        json_array_append_new(hosts, json_text(ranks[index].host));
    return table;
}

static json_t *pack_matrix(struct page *page, const struct mpi_analysis *mpi)
{
    uint64_t rank_count = mpi->rank_count > 0 ? mpi->ranks[mpi->rank_count - 1].rank + 1ULL : 1;
    for (uint32_t index = 0; index < mpi->link_count; index++)
        rank_count =
            MAX(rank_count, MAX(mpi->links[index].sender, mpi->links[index].receiver) + 1ULL);
    uint32_t block = (uint32_t)((rank_count - 1) / MATRIX_SIDE_LIMIT + 1);

    g_autofree struct mpi_link *cells = g_new0(struct mpi_link, mpi->link_count + 1);
    struct id_map ids = {0};
    for (uint32_t index = 0; index < mpi->link_count; index++) {
        const struct mpi_link *link = &mpi->links[index];
        uint32_t sender = link->sender / block, receiver = link->receiver / block;
        struct mpi_link *cell = &cells[id_map_intern(&ids, id_pair(sender, receiver), ids.count)];
        *cell = (struct mpi_link){sender, receiver, cell->messages + link->messages,
                                  cell->bytes + link->bytes};
    }
    json_t *table =
        json_pack("{so so so}", "side", json_count((rank_count - 1) / block + 1), "ranksPerCell",
                  json_count(block), "rankCount", json_count(rank_count));
    set_column(page, table, "sender", ids.count, cells[row].sender);
    set_column(page, table, "receiver", ids.count, cells[row].receiver);
    set_column(page, table, "messages", ids.count, cells[row].messages);
    set_column(page, table, "bytes", ids.count, cells[row].bytes);
    id_map_deinit(&ids);
    return table;
}

static void set_ranges(json_t *item, const char *key, const GArray *ranks)
{
    g_autofree char *text = describe_ranges((const uint32_t *)ranks->data, ranks->len);
    json_object_set_new(item, key, json_text(text));
}

static json_t *pack_hang(const struct view *view)
{
    OWNED(hang) *hang = hang_create(view);
    if (!hang)
        return json_null();
    json_t *groups = json_array();
    for (const struct rank_group *group = hang->groups; group < hang->groups + hang->group_count;
         group++) {
        json_t *item = rank_group_json(hang, group);
        uint32_t frame = standing_own_frame(hang->view, group->first);
        json_object_set_new(
            item, "at",
            pack_location(view, frame == NO_ID ? NO_ID : hang->view->frames[frame].location));
        set_ranges(item, "ranksText", group->ranks);
        set_ranges(item, "waitsForText", group->awaited);
        json_array_append_new(groups, item);
    }
    return json_pack("{so so}", "verdict", json_text(hang->verdict), "groups", groups);
}

json_t *pack_mpi(struct page *page, const struct view *view)
{
    OWNED(mpi_analysis) *mpi = mpi_analyse(view);
    /* A serial run of an MPI program may still ask whether MPI has been started. */
    if (!mpi || (!mpi->is_timed && mpi->rank_count < 2))
        return json_null();
    json_t *data = json_object();
    json_object_set_new(data, "isTimed", json_boolean(mpi->is_timed));
    mpi_add_to_json(add_member(data, "job", json_object()), mpi);
    json_object_set_new(data, "ranks", pack_ranks(page, mpi->ranks, mpi->rank_count));
    json_object_set_new(data, "hang", pack_hang(view));
    json_object_set_new(
        data, "matrix",
        view->in_focus || profile_has_window(view->profile) ? json_null() : pack_matrix(page, mpi));
    json_object_set_new(data, "causes", pack_causes(view, mpi));
    g_autoptr(GPtrArray) warnings = mpi_warnings(mpi, view->profile);
    json_object_set_new(data, "waitWarnings", json_texts(warnings));
    json_object_set_new(data, "sites", pack_sites(view, mpi));
    OWNED(mpi_analysis) *own = mpi_in_own_terms(mpi, view);
    json_object_set_new(data, "ownSites", own ? pack_sites(view, own) : json_null());
    return data;
}
