#include "observer/outside/families.h"

#include <errno.h>
#include <signal.h>

#define UNSEEN_CHILDREN "[unseen children]"

enum {
    FEW_CHILDREN = 10 /* Any job may run a brief command now and then. */
};

static const uint64_t charging_interval = 250 * MILLISECOND;
/* Less may be the last moments of followed children, unless one is known to be unseen. */
static const uint64_t least_unexpected = 50 * MILLISECOND;

struct family *family_create(struct outside_run *run, struct birth birth,
                             const struct proc_stat *stat)
{
    struct family *family = g_new(struct family, 1);
    *family =
        (struct family){.identity = {.pid = birth.pid, .parent = birth.parent ?: stat->parent},
                        .account = stat->children_time,
                        .explained = birth.is_new ? 0 : stat->children_time,
                        .start = birth.time};
    g_ptr_array_add(run->families, family);
    return family;
}

void family_destroy(struct family *family)
{
    g_clear_pointer(&family->image, outside_image_destroy);
    g_free(family);
}

void family_read(struct family *family, const struct identity *identity,
                 const struct proc_stat *stat)
{
    int parent = family->identity.parent;
    family->identity = *identity;
    family->identity.arguments = NULL;
    family->identity.parent = parent;
    /* A process that is being reaped shows neither its parent nor its account. */
    if (!stat || (stat->is_exiting && !stat->parent))
        return;
    family->identity.parent = stat->parent ?: parent;
    family->account = stat->children_time;
    family->unread = 0;
    family->has_no_account |= stat->ignores_children;
}

void family_describe(const struct family *family, struct outside_image *image)
{
    bool are_many = family->unseen_count > FEW_CHILDREN;
    if (family->unseen_count > 0 && (family->has_no_account || family->is_shared))
        outside_image_note(image, family->has_no_account || are_many,
                           "%s child processes ended before sonde could follow them, and the "
                           "totals may lack their time, as their parent %s.",
                           are_many ? "Many" : "Some",
                           family->has_no_account ? "ignores SIGCHLD"
                                                  : "is static and also starts dynamic programs");
}

static struct family *find_family(const struct outside_run *run, int pid)
{
    for (unsigned index = run->families->len; index-- > 0;) {
        struct family *family = run->families->pdata[index];
        if (family->identity.pid == pid)
            return family;
    }
    return NULL;
}

void families_miss(struct outside_run *run, struct birth birth)
{
    struct family *parent = find_family(run, birth.parent);
    struct proc_stat stat;
    if (parent && birth.is_new) {
        parent->unseen_count++;
        parent->unread += run_time(run) - birth.time;
        parent->start = parent->first_unseen ? parent->start : birth.time;
        parent->first_unseen = parent->first_unseen ?: birth.pid;
    } else if (parent && proc_read_stat(birth.pid, &stat)) {
        parent->explained += stat.user_time + stat.system_time + stat.children_time;
    }
}

void families_share(struct outside_run *run, int pid)
{
    struct proc_stat stat;
    for (; pid > 0 && run->families->len > 0 && proc_read_stat(pid, &stat); pid = stat.parent) {
        struct family *family = find_family(run, pid);
        if (family)
            family->is_shared = true;
    }
    /* It is too late to tell whose it was. */
    for (unsigned index = 0; pid > 0 && index < run->families->len; index++)
        ((struct family *)run->families->pdata[index])->is_shared = true;
}

static struct outside_image *create_image(struct outside_run *run, const struct family *family)
{
    struct identity identity = family->identity;
    identity.parent = identity.pid;
    identity.pid = family->first_unseen;
    struct outside_image *image = outside_image_create(run, &identity, family->start);
    address_space_set_program(image->space, UNSEEN_CHILDREN);
    outside_image_name_thread(image, 0, identity.pid, UNSEEN_CHILDREN, family->start);
    outside_image_note(image, false,
                       "The process " UNSEEN_CHILDREN " has the time of children that ended before "
                       "sonde could follow them. It is [not sampled].");
    return image;
}

/* Such a child's time is in the account, but not yet explained. */
static bool has_child_to_conclude(const struct outside_run *run, const struct family *family)
{
    for (unsigned index = 0; index < run->families->len; index++) {
        const struct identity *other = &((struct family *)run->families->pdata[index])->identity;
        if (other->parent == family->identity.pid && kill(other->pid, 0) != 0 && errno == ESRCH)
            return true;
    }
    return false;
}

static uint64_t unexplained(const struct family *family)
{
    uint64_t rest = family->account - MIN(family->account, family->explained);
    bool is_expected = family->image || family->unseen_count > 0;
    return !family->is_shared && (is_expected || rest >= least_unexpected) ? rest : 0;
}

static void charge(struct outside_run *run, struct family *family, uint64_t time, bool is_last)
{
    uint64_t now = run_time(run);
    if (time == 0 && !(family->image && is_last))
        return;
    struct outside_image *image = family->image = family->image ?: create_image(run, family);
    if (!is_last && now < image->written_until + charging_interval)
        return;
    outside_image_add_unsampled(image, time, now);
    family->explained += time;
    struct end_record end = {
        .how = ENDING_UNKNOWN, .elapsed = now - image->start, .user_time = image->cpu};
    outside_image_write(image, now, is_last ? &end : NULL);
}

/* An ended process's account becomes part of its parent's, with what was not read of it. */
static void hand_over(const struct family *family, struct family *parent)
{
    parent->explained += family->own_time + family->explained;
    parent->is_shared |= family->is_shared;
    parent->unread += family->unread;
    parent->unseen_count += family->unread > 0;
}

static void note_unread(struct outside_run *run, struct family *family)
{
    family->image = family->image ?: create_image(run, family);
    outside_image_note(family->image, family->unread >= least_unexpected,
                       "The totals may lack the last child processes. They ended before sonde "
                       "could follow them, and so did their parent, which kept their time.");
}

void families_charge(struct outside_run *run, bool is_last)
{
    /* Children first, since their accounts are part of their parents'. */
    for (unsigned index = run->families->len; index-- > 0;) {
        struct family *family = run->families->pdata[index];
        uint64_t time = unexplained(family);
        bool is_early = time > 0 && has_child_to_conclude(run, family);
        if (is_early && !is_last)
            continue;
        struct family *parent = find_family(run, family->identity.parent);
        if (family->unread > 0 && family->has_ended && !parent && !family->is_shared)
            note_unread(run, family);
        charge(run, family, is_early ? 0 : time, is_last || family->has_ended);
        if (!family->has_ended)
            continue;
        if (parent)
            hand_over(family, parent);
        g_ptr_array_remove_index(run->families, index);
    }
    if (is_last)
        g_ptr_array_set_size(run->families, 0);
}
