#include "analysis/locks/locks.h"

#include "formats/html/sections.h"

enum {
    MOST_ROWS = 1000
};

json_t *pack_locks(struct page *page, const struct view *view)
{
    OWNED(lock_analysis) *locks = locks_analyse(view);
    if (!locks)
        return json_null();
    json_t *rows = json_array();
    for (uint32_t index = 0; index < MIN(locks->row_count, MOST_ROWS); index++) {
        const struct contention *row = &locks->rows[index];
        json_array_append_new(
            rows,
            json_pack("{so so so so so so so}", "lock", json_text(row->lock), "kind",
                      json_text(row->kind), "holder", pack_location(view, row->holder), "waiter",
                      pack_location(view, row->waiter), "wait", json_count(row->wait), "waits",
                      json_count(row->waits), "openWaits", json_count(row->open_waits)));
    }
    if (locks->row_count > MOST_ROWS)
        page_note_pruning(page, "Only the longest waits for locks are listed.");
    return json_pack("{so so so}", "wait", json_count(locks->wait), "threadTime",
                     json_count(locks->thread_time), "rows", rows);
}
