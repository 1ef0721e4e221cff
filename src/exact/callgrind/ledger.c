#include "exact/callgrind/ledger.h"

#include "base/pages.h"
#include "exact/counting/counters.h"
#include "exact/output/recorder.h"
#include "exact/runtime/failure.h"

static void *with_room(void *items, size_t *size, size_t needed)
{
    if (needed <= *size)
        return items;
    size_t old_size = *size;
    *size = 2 * old_size + PAGE_BYTES;
    return must_have(pages_resize(items, old_size, *size));
}

struct ledger_entry *ledger_search(struct ledger *ledger, uint32_t tag, uint32_t slot,
                                   unsigned width)
{
    uint32_t first = must_intern(&ledger->entry_ids, id_pair(tag, slot), ledger->entry_count);
    ledger->recent[slot] = first;
    if (first < ledger->entry_count)
        return &ledger->entries[first];

    uint32_t index = must_intern(&ledger->page_ids, tag, ledger->page_ids.count);
    ledger->pages =
        with_room(ledger->pages, &ledger->pages_size, (index + 1) * sizeof *ledger->pages);
    ledger->entries = with_room(ledger->entries, &ledger->entries_size,
                                (first + width) * sizeof *ledger->entries);
    struct ledger_page *page = &ledger->pages[index];
    page->tag = tag;
    for (unsigned column = 0; column < width; column++) {
        ledger->entries[first + column] =
            (struct ledger_entry){0, slot + column, tag, page->newest};
        page->newest = ++ledger->entry_count;
    }
    return &ledger->entries[first];
}

static void put_page(const struct ledger *ledger, struct ledger_page page, uint32_t thread,
                     struct record_buffer *buffer)
{
    record_begin(buffer, RECORD_COUNTS);
    record_put_number(buffer, thread);
    record_put_number(buffer, page.tag);
    uint64_t last_id = 0;
    for (uint32_t next = page.newest; next > 0; next = ledger->entries[next - 1].earlier) {
        const struct ledger_entry *entry = &ledger->entries[next - 1];
        if (entry->value != 0) {
            record_put_signed(buffer, (int64_t)(counters_base() + entry->slot - last_id));
            record_put_signed(buffer, (int64_t)entry->value);
            last_id = counters_base() + entry->slot;
        }
    }
    record_end(buffer);
}

/* The recorder describes the counters that are not zero. */
static void mark_counters(const struct ledger *ledger, struct thread *thread, int64_t mark)
{
    for (uint32_t index = 0; index < ledger->entry_count; index++) {
        if (ledger->entries[index].value != 0)
            thread->counters[ledger->entries[index].slot] += (uint64_t)mark;
    }
}

void ledger_write(struct ledger *ledger, struct thread *thread)
{
    if (ledger->entry_count == 0)
        return;
    struct record_buffer *buffer = recorder_borrow(thread->process);
    mark_counters(ledger, thread, 1);
    recorder_describe_counters(thread);
    mark_counters(ledger, thread, -1);
    for (uint32_t page = 0; page < ledger->page_ids.count; page++)
        put_page(ledger, ledger->pages[page], thread->number, buffer);
    recorder_give_back(thread->process);
    ledger_clear(ledger);
}

void ledger_clear(struct ledger *ledger)
{
    id_map_deinit(&ledger->entry_ids);
    id_map_deinit(&ledger->page_ids);
    pages_free(ledger->entries, ledger->entries_size);
    pages_free(ledger->pages, ledger->pages_size);
    __builtin_memset(ledger, 0, offsetof(struct ledger, recent));
}
