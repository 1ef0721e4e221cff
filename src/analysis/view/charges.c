#include "analysis/view/charges.h"

#include "support/array.h"

void charge_row(struct charge_sums *sums, uint32_t row, struct charge *charge,
                const struct view *view, uint32_t frame, uint64_t amount)
{
    if (amount == 0 || !view_frame_is_charged(view, frame))
        return;
    uint32_t callee = view->frame_callees[frame];
    uint32_t pair = id_map_intern(&sums->pairs, id_pair(row, callee), sums->count);
    if (pair >= sums->count)
        pair = array_append(sums->amounts, sums->count, 0);
    charge->amount += amount;
    sums->amounts[pair] += amount;
    if (sums->amounts[pair] > charge->callee_amount)
        *charge = (struct charge){charge->amount, callee, sums->amounts[pair]};
}

void charge_sums_deinit(struct charge_sums *sums)
{
    id_map_deinit(&sums->pairs);
    g_free(sums->amounts);
}
