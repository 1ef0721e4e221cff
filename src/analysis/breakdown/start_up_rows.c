#include "analysis/breakdown/breakdown.h"
#include "analysis/view/start_up.h"

bool *find_start_up_rows(const struct breakdown *breakdown)
{
    bool *flags = g_new0(bool, breakdown->row_count + 1);
    if (breakdown->keys.count > 1 || breakdown->keys.keys[0] != KEY_FUNCTION)
        return flags;
    g_autofree bool *is_start_up = find_start_up_frames(breakdown->view);
    for (uint32_t index = 0; index < breakdown->row_count; index++) {
        const struct breakdown_row *row = &breakdown->rows[index];
        flags[index] = row->self.amount == 0 && is_start_up[row->frame];
    }
    return flags;
}
