#include "sampler/periods/cells.h"

#include "stacks/stable_array.h"

static struct stable_array cells;
static uint32_t unused, count;

struct cell *cell_at(uint32_t id)
{
    return id ? stable_array_at(&cells, id - 1, sizeof(struct cell)) : NULL;
}

uint32_t cells_count(void)
{
    return count;
}

static uint32_t take_cell(void)
{
    uint32_t id = unused;
    if (id)
        unused = cell_at(id)->next;
    else
        id = stable_array_add(&cells, sizeof(struct cell)) + 1;
    count += id != 0;
    return id;
}

static void give_back(uint32_t id)
{
    cell_at(id)->next = unused;
    unused = id;
    count--;
}

bool cells_add(uint32_t *list, struct cell addition)
{
    while (*list && cell_at(*list)->index > addition.index)
        list = &cell_at(*list)->next;
    for (struct cell *cell = cell_at(*list); cell && cell->index == addition.index;
         cell = cell_at(cell->next)) {
        if (cell->phase != addition.phase)
            continue;
        for (size_t value = 0; value < TALLY_VALUES; value++)
            cell->sums.values[value] += addition.sums.values[value];
        return true;
    }
    uint32_t id = take_cell();
    if (!id)
        return false;
    addition.next = *list;
    *cell_at(id) = addition;
    *list = id;
    return true;
}

static uint32_t take_reversed(uint32_t *list)
{
    uint32_t reversed = 0;
    while (*list) {
        uint32_t id = *list;
        *list = cell_at(id)->next;
        cell_at(id)->next = reversed;
        reversed = id;
    }
    return reversed;
}

void cells_move(uint32_t *from, uint32_t *to, unsigned shift)
{
    /* The earliest goes first, so that each belongs near the head. */
    for (uint32_t id = take_reversed(from); id;) {
        struct cell moved = *cell_at(id);
        give_back(id);
        moved.index = (uint16_t)((uint64_t)moved.index >> shift);
        cells_add(to, moved);
        id = moved.next;
    }
}

void cells_forget(void)
{
    stable_array_deinit(&cells, sizeof(struct cell));
    unused = count = 0;
}
