#include "sampler/openmp/team.h"

#include "sampler/bounds.h"
#include "sampler/openmp/arch/prefetch.h"
#include "sampler/openmp/lateness.h"
#include "sampler/openmp/utilisation.h"

static void raise_to(uint64_t *shared, uint64_t now)
{
    /* Guessing wrong costs less than a load, which would fetch the cache line twice. */
    uint64_t seen = 0;
    while (!__atomic_compare_exchange_n(shared, &seen, now, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) &&
           seen < now) {
    }
}

static struct level *enter_level(struct openmp_thread *self, struct level *outer)
{
    struct level **link = outer ? &outer->inner : &self->outermost_level;
    if (!*link) {
        char *room = arena_allocate(&self->arena, sizeof(struct level) + CACHE_LINE);
        if (!room)
            return NULL;
        *link = (struct level *)(room + -(uintptr_t)room % CACHE_LINE);
        (*link)->outer = outer;
    }
    struct level *level = *link;
    level->size = 1;
    level->barrier_count = 0;
    level->has_arrived = level->is_split = false;
    return self->level = level;
}

static void publish_own_fork(struct thread_status *status, const struct level *level)
{
    bool is_master = level && level->is_master;
    status->own_fork_sequence = is_master ? level->own_team.fork.sequence : 0;
    status->own_fork = is_master ? (uintptr_t)&level->own_team.fork : 0;
}

static bool is_running(const struct level *level, const struct site_tally *fork)
{
    while (level && !(level->tally->body == fork->body &&
                      level->tally->return_address == fork->return_address))
        level = level->outer;
    return level != NULL;
}

struct team *team_begin(struct openmp_thread *self, uintptr_t body, uintptr_t return_address,
                        struct unwind_call call)
{
    struct level *outer = self->level;
    struct level *level = enter_level(self, outer);
    if (!level)
        return NULL;
    struct thread_status *status = self->status;
    struct team *team = level->team = &level->own_team;
    struct site_tally *tally = level->tally = fork_tally(self, body, return_address);
    uint32_t outer_width = outer ? outer->size * (outer->team->outer_width ?: 1) : 0;
    /* A store would take the line from the workers' caches. */
    if (team->outer_width != outer_width)
        team->outer_width = outer_width;
    note_team_size(tally, &tally->outer_width, outer_width);
    team->fork.call = call;
    team->fork.tid = status->tid;
    team->fork.runtime_code = 0;
    team->fork.outer = status->continuation;
    team->fork.outer_sequence = status->continuation_sequence;
    level->is_master = true;
    level->outer_region = status->region;
    level->outer_activity = status->activity;
    publish_own_fork(status, level);

    uint64_t now = level->start = ticks_now();
    /* An instance inside another of the same region has no time of its own. */
    if (!is_running(outer, tally))
        solo_tally_start(&tally->elapsed, now);
    solo_tally_add(&tally->waits, WAIT_COUNT, 1);
    if (!outer)
        parallel_time_begin(self, now);
    status->region = tally->region;
    set_activity(self, ACTIVITY_OPENMP_RUNTIME, now);
    team->region = tally->region;
    team->sequence = team->fork.sequence;
    team->start = now;
    return team;
}

static void note_recent(struct openmp_thread *self, enum activity activity, uint64_t ticks)
{
    self->recent.time[activity] += ticks;
    self->recent.region = self->status->region;
}

/* For a wait that this thread sees end. */
static void note_end(struct openmp_thread *self, const struct wait *wait, uint64_t now)
{
    uint64_t stretch = ticks_between(wait->since, now);
    note_recent(self, wait->activity, stretch);
    if (self->level->outer && self->level->size > 1 && wait->activity == ACTIVITY_OPENMP_WAIT)
        lateness_note_inner_wait(self, wait->waited + stretch);
}

/* A worker is not told when its team ends, so it finds out when the next one starts. */
static void leave_closing_barrier(struct openmp_thread *self, uint64_t now)
{
    const struct level *level = self->level;
    uint64_t away = ticks_between(level->closing.since, now);
    uint64_t waited = least(ticks_between(level->closing.since, level->team->earlier_end), away);
    note_recent(self, ACTIVITY_OPENMP_WAIT, waited);
    note_recent(self, ACTIVITY_OPENMP_IDLE, away - waited);
    self->wait = NULL;
}

bool member_begin(struct openmp_thread *self, struct team *team, uint32_t size)
{
    uint64_t now = ticks_now();
    struct level *level = self->level;
    if (is_master_of(self, team)) {
        note_team_size(level->tally, &level->tally->threads, size);
    } else {
        if (level && level->has_arrived)
            leave_closing_barrier(self, now);
        if (!(level = enter_level(self, NULL)))
            return false;
        prefetch_for_writing(&team->worked);
        level->team = team;
        level->start = team->start;
        level->is_master = false;
        level->tally = site_tally(self, team->region, OPENMP_FORK, 0);
        self->status->continuation_sequence = team->sequence;
        self->status->continuation = (uintptr_t)&team->fork;
        self->status->region = team->region;
    }
    solo_tally_add(&level->tally->waits, WAIT_OVERHEAD, ticks_between(level->start, now) / size);
    level->size = size;
    set_activity(self, ACTIVITY_WORKING, now);
    return true;
}

static void start_waiting(struct openmp_thread *self, struct wait *wait, uint64_t now)
{
    bool is_after_task = wait->is_suspended || (wait->outer && !self->level->outer);
    wait->since = now;
    wait->is_suspended = false;
    set_activity(self, wait->activity, now);
    if (wait->last_work)
        raise_to(wait->last_work, now);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (self->work.count > 0 && wait->activity == ACTIVITY_OPENMP_WAIT)
        lateness_note_arrival(self, is_after_task);
}

static void push_wait(struct openmp_thread *self, struct wait *wait, uint64_t now)
{
    wait->outer = self->wait;
    wait->outer_activity = self->status->activity;
    self->wait = wait;
    start_waiting(self, wait, now);
}

/* The master keeps its share to itself, which spares it a trip to the workers' caches. */
static void add_closing_work(struct level *level, uint64_t since, uint64_t now)
{
    if (level->is_master) {
        level->worked += ticks_between(since, now);
        level->last_work = now;
    } else {
        __atomic_add_fetch(&level->team->worked, ticks_between(since, now), __ATOMIC_RELAXED);
    }
}

void member_arrive(struct openmp_thread *self)
{
    uint64_t now = ticks_now();
    struct level *level = self->level;
    level->has_arrived = true;
    level->worked = 0;
    add_closing_work(level, level->start, now);
    level->closing = (struct wait){.tally = level->tally,
                                   .last_work = level->is_master ? NULL : &level->team->last_work,
                                   .activity = ACTIVITY_OPENMP_WAIT};
    push_wait(self, &level->closing, now);
}

void prefetch_team(const struct level *level)
{
    if (level->is_master) {
        __builtin_prefetch(&level->team->worked);
        prefetch_for_writing(&level->team->start);
    } else {
        __builtin_prefetch(&level->team->start);
        prefetch_for_writing(&level->team->worked);
    }
}

void team_end(struct openmp_thread *self)
{
    struct level *level = self->level;
    if (!level->has_arrived)
        member_arrive(self);
    uint64_t now = ticks_now();
    struct team *team = level->team;
    struct site_tally *tally = level->tally;
    uint64_t elapsed = ticks_between(level->start, now);
    uint64_t last_work = most(level->last_work, team->last_work);
    uint64_t until_last_work = least(ticks_between(level->start, last_work), elapsed);
    uint64_t mean_work = (level->worked + team->worked - level->workers_before) / level->size;
    level->workers_before = team->worked;
    team->fork.sequence++;
    team->earlier_end = now;

    if (tally->elapsed.started == level->start)
        solo_tally_stop(&tally->elapsed, now);
    solo_tally_add_lasting(&tally->waits, ticks_between(mean_work, until_last_work),
                           level->start + least(mean_work, elapsed), now);
    solo_tally_add(&tally->waits, WAIT_OVERHEAD, elapsed - until_last_work);
    note_end(self, &level->closing, now);
    if (!level->outer)
        parallel_time_end(now);
    self->wait = level->closing.outer;
    self->level = level->outer;
    publish_own_fork(self->status, level->outer);
    self->status->region = level->outer_region;
    set_activity(self, level->outer_activity, now);
}

bool wait_begin(struct openmp_thread *self, enum openmp_site_kind kind, uintptr_t return_address)
{
    struct level *level = self->level;
    struct wait *wait = self->spare_waits;
    if (wait)
        self->spare_waits = wait->outer;
    else if (!(wait = arena_allocate(&self->arena, sizeof *wait)))
        return false;
    *wait = (struct wait){.tally = site_tally(self, self->status->region, kind, return_address),
                          .activity = openmp_site_is_lock(kind) ? ACTIVITY_OPENMP_LOCK_WAIT
                                                                : ACTIVITY_OPENMP_WAIT};
    if (kind == OPENMP_BARRIER) {
        struct barrier *barrier = &level->team->barriers[level->barrier_count++ % 2];
        if (level->is_master)
            barrier->return_address = return_address;
        wait->barrier = barrier;
        wait->last_work = &barrier->last_work;
    }
    push_wait(self, wait, ticks_now());
    return true;
}

void wait_end(struct openmp_thread *self)
{
    uint64_t now = ticks_now();
    struct wait *wait = self->wait;
    uint64_t stretch = ticks_between(wait->since, now);
    const struct level *level = self->level;
    struct site_tally *tally = wait->tally;
    uint64_t release = 0;
    if (wait->barrier && !wait->is_cancelled) {
        uint64_t last_work = __atomic_load_n(wait->last_work, __ATOMIC_RELAXED);
        release = least(ticks_between(last_work, now), stretch);
        tally =
            site_tally(self, self->status->region, OPENMP_BARRIER, wait->barrier->return_address);
    }
    solo_tally_add_lasting(&tally->waits, (wait->waited + stretch - release) / level->size,
                           wait->since - wait->waited, now);
    solo_tally_add(&tally->waits, WAIT_OVERHEAD, release / level->size);
    solo_tally_add(&tally->waits, WAIT_COUNT, !wait->barrier || level->is_master);
    note_end(self, wait, now);
    self->wait = wait->outer;
    set_activity(self, wait->outer_activity, now);
    wait->outer = self->spare_waits;
    self->spare_waits = wait;
}

void wait_suspend(struct openmp_thread *self)
{
    uint64_t now = ticks_now();
    struct wait *wait = self->wait;
    note_recent(self, wait->activity, ticks_between(wait->since, now));
    wait->waited += ticks_between(wait->since, now);
    wait->since = now;
    wait->is_suspended = true;
    set_activity(self, ACTIVITY_WORKING, now);
}

void wait_resume(struct openmp_thread *self)
{
    uint64_t now = ticks_now();
    struct wait *wait = self->wait;
    if (wait == &self->level->closing)
        add_closing_work(self->level, wait->since, now);
    start_waiting(self, wait, now);
}

/* The threads run on meanwhile. What is misread then is put right by the next flush. */
void open_waits_put(struct record_buffer *out, uint64_t now, double nanoseconds_per_tick)
{
    record_begin(out, RECORD_OPENMP_OPEN_WAITS);
    record_put_period(out, period_now());
    for (const struct openmp_thread *each = openmp_threads(); each; each = each->next) {
        const struct level *level = __atomic_load_n(&each->level, __ATOMIC_ACQUIRE);
        const struct wait *wait = __atomic_load_n(&each->wait, __ATOMIC_ACQUIRE);
        const struct team *team = level ? level->team : NULL;
        const struct site_tally *tally = wait ? wait->tally : NULL;
        if (!each->is_taken || !team || !tally || !tally->region || wait->is_suspended)
            continue;
        /* A worker stays at the closing barrier until its next team starts. */
        if (!level->is_master && team->fork.sequence != each->status->continuation_sequence)
            continue;
        uint64_t ticks = (wait->waited + ticks_between(wait->since, now)) / level->size;
        site_tally_put_name(out, tally);
        record_put_number(out, (uint64_t)((double)ticks * nanoseconds_per_tick));
    }
    record_end(out);
}
