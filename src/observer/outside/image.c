#include "observer/outside/image.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "observer/watched_file.h"
#include "recording/sampler_protocol.h"
#include "stacks/tree.h"

enum {
    /* Slices are joined while there are more than so many of them and of the rows. */
    FEW_SLICES = 32,
    MANY_ROWS = 8192,
    TOLERATED_GROWTH = 4096,
};

static const uint64_t longest_time_between_rewrites = 600 * SECOND;

struct outside_image *outside_image_create(struct outside_run *run, const struct identity *identity,
                                           uint64_t start)
{
    struct outside_image *image = g_new(struct outside_image, 1);
    *image = (struct outside_image){
        .run = run,
        .identity = *identity,
        .start = start,
        .space = address_space_create(run->files),
        .probes = probes_create(identity->pid),
        .timeline = g_new(struct stretches, 1),
        .notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .written_until = start,
        .next_rewrite = start + 10 * SECOND,
        .next_blocked = start + SECOND / 2};
    image->identity.arguments = NULL;
    stretches_clear(image->timeline);
    row_sums_init(&image->all_rows);
    row_sums_init(&image->new_rows);
    return image;
}

void outside_image_destroy(struct outside_image *image)
{
    g_strfreev(image->identity.arguments);
    address_space_destroy(image->space);
    probes_destroy(image->probes);
    g_free(image->timeline);
    row_sums_deinit(&image->all_rows);
    row_sums_deinit(&image->new_rows);
    record_buffer_deinit(&image->definitions);
    g_hash_table_unref(image->notes);
    g_free(image->file);
    g_free(image);
}

void outside_image_name_thread(struct outside_image *image, uint32_t id, int tid, const char *name,
                               uint64_t start)
{
    if (id == 0)
        g_strlcpy(image->name, name, sizeof image->name);
    record_thread(
        &image->definitions,
        &(struct thread_record){id, (uint32_t)tid, name, image->run->settings.origin + start});
}

static void widen_slices(struct outside_image *image, unsigned shift)
{
    row_sums_widen(&image->all_rows, shift);
    row_sums_widen(&image->new_rows, shift);
}

void outside_image_add(struct outside_image *image, struct row_place place,
                       struct row_amount amount, uint64_t start, uint64_t end)
{
    if (place.stack == NO_STACK || (amount.value == 0 && amount.waited == 0))
        return;
    widen_slices(image, least_shift_for(end));
    row_sums_add(&image->all_rows, place, amount, start, end);
    row_sums_add(&image->new_rows, place, amount, start, end);
}

void outside_image_add_unsampled(struct outside_image *image, uint64_t time, uint64_t now)
{
    struct row_place place = {.stack =
                                  address_space_marker(image->space, NO_STACK, MARKER_UNATTRIBUTED),
                              .kind = SAMPLE_RUNNING};
    outside_image_add(image, place, (struct row_amount){.value = time}, image->written_until,
                      MAX(now, image->written_until));
    image->cpu += time;
}

void outside_image_note(struct outside_image *image, bool is_warning, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = g_strdup_vprintf(format, values);
    va_end(values);
    if (g_hash_table_add(image->notes, text))
        record_note(&image->definitions, is_warning, text);
}

static void put_opening(const struct outside_image *image, struct record_buffer *out)
{
    const struct identity *identity = &image->identity;
    const char *program = address_space_program(image->space);
    program = *program ? program : image->name;
    const char *const name_alone[] = {program, NULL};
    struct utsname system = {0};
    uname(&system);
    recording_put_header(out);
    record_image_on(
        out,
        &(struct image_record){.host = system.nodename,
                               .executable = program,
                               .pid = (uint32_t)identity->pid,
                               .parent_pid = (uint32_t)identity->parent,
                               .start = image->run->settings.origin + image->start,
                               .arguments = (const char *const *)identity->arguments ?: name_alone},
        &identity->processors);
    record_metrics(out, (struct metric_record[]){{"cpu", "seconds"}, {"wall", "seconds"}}, 2);
    if (identity->is_rank)
        record_rank(out, identity->rank.number, identity->rank.world_size, identity->rank.job);
    record_begin(out, RECORD_ORIGIN);
    record_put_number(out, image->start);
    record_end(out);
}

static void put_times(const struct outside_image *image, uint64_t from, uint64_t to,
                      struct record_buffer *out)
{
    unsigned shift = image->all_rows.shift;
    record_begin(out, RECORD_PERIOD_TIMES);
    for (uint64_t index = grid_index(from, shift); from < to; index++) {
        uint64_t edge = MIN(grid_time(index + 1, shift), to);
        record_put_number(out, edge - from);
        record_put_number(out, from == image->start);
        record_put_period(out, (struct period){0, slice_on_grid(index, shift)});
        from = edge;
    }
    record_end(out);
}

static void put_costs(struct outside_image *image, bool all, uint64_t now,
                      const struct end_record *end, struct record_buffer *out)
{
    record_begin(out, RECORD_SAMPLES);
    record_put_number(out, SAMPLE_ROW_WIDTH);
    row_sums_put(all ? &image->all_rows : &image->new_rows, out);
    record_end(out);
    g_hash_table_remove_all(image->new_rows.rows);
    if (image->lost_samples > (all ? 0 : image->lost_written)) {
        record_begin(out, RECORD_LOST_SAMPLES);
        record_put_number(out, image->lost_samples - (all ? 0 : image->lost_written));
        record_end(out);
    }
    image->lost_written = image->lost_samples;
    stretches_put(image->timeline, all, out);
    put_times(image, all ? image->start : image->written_until, now, out);
    image->written_until = now;
    record_progress(out, now - image->start);
    if (end)
        record_ending(out, end);
}

/* Returns a descriptor or -errno. The first name is the one that the sampler looks for. */
static int create_file(struct outside_image *image)
{
    struct utsname system = {0};
    uname(&system);
    g_strdelimit(system.nodename, "/", '_');
    g_autofree char *name = g_strdup_printf(OUTSIDE_FILE_PREFIX "%s-%d" RECORDING_PROCESS_SUFFIX,
                                            system.nodename, image->identity.pid);
    image->file = g_new(struct process_file, 1);
    for (;;) {
        int status = process_file_init(image->file, image->run->settings.profile, name);
        int descriptor = status
                             ?: (int)raw_syscall(SYS_openat, AT_FDCWD, image->file->path,
                                                 O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor != -EEXIST)
            return descriptor;
        g_free(name);
        name = g_strdup_printf(OUTSIDE_FILE_PREFIX "%s-%d-%08x" RECORDING_PROCESS_SUFFIX,
                               system.nodename, image->identity.pid, g_random_int());
    }
}

/* Adds what is new, or all, to the open file. Returns its size or -errno. */
static long append(struct outside_image *image, long descriptor, bool all, uint64_t now,
                   const struct end_record *end)
{
    struct record_buffer opening = {0}, costs = {0};
    if (all)
        put_opening(image, &opening);
    put_costs(image, all, now, end, &costs);
    address_space_put(image->space, &image->definitions);
    size_t known = all ? 0 : image->definitions_written;
    image->definitions_written = image->definitions.size;
    struct record_buffer definitions = {.data = image->definitions.data + known,
                                        .size = image->definitions.size - known,
                                        .failed = image->definitions.failed};
    long size = process_file_append(image->file, descriptor,
                                    (struct record_buffer[]){opening, definitions, costs}, 3);
    record_buffer_deinit(&opening);
    record_buffer_deinit(&costs);
    return size;
}

/* Comes right after an append, so a failure loses nothing. */
static void rewrite(struct outside_image *image, uint64_t now, const struct end_record *end)
{
    long draft = process_file_open_draft(image->file);
    long size = append(image, draft, true, now, end);
    if (process_file_replace(image->file, draft, (int)MIN(size, 0)) == 0)
        image->compact_size = size;
    if (draft >= 0)
        close((int)draft);
    /* Each burdens a cluster's metadata server, so they become ever rarer. */
    image->next_rewrite = now + MIN(now - image->start, longest_time_between_rewrites);
}

static char *blocked_path(const struct outside_image *image)
{
    return g_strdup_printf(RECORDING_WATCHED_FORMAT, image->file->path,
                           image->run->settings.origin + image->start);
}

static void write_blocked(struct outside_image *image, uint64_t now)
{
    if (probes_total(image->probes) == image->blocked_written)
        return;
    image->blocked_written = probes_total(image->probes);
    image->next_blocked = now + MAX(SECOND, (now - image->start) / 8);
    struct record_buffer records = {0};
    record_begin(&records, RECORD_BLOCKED);
    record_put_number(&records, image->run->settings.origin + image->start);
    record_put_number(&records, now - image->start);
    /* An empty list: the rows have the image's own stacks. */
    stack_tree_put(&(struct stack_tree){0}, 0, &records);
    probes_put(image->probes, &records);
    g_autofree char *path = blocked_path(image);
    watched_file_write(path, &records);
    record_buffer_deinit(&records);
}

void outside_image_write(struct outside_image *image, uint64_t now, const struct end_record *end)
{
    if (image->has_failed)
        return;
    unsigned shift = MAX(image->all_rows.shift, least_shift_for(now));
    bool is_large =
        g_hash_table_size(image->all_rows.rows) + probes_row_count(image->probes) > MANY_ROWS &&
        grid_index(now - image->start, shift) > FEW_SLICES;
    widen_slices(image, shift + is_large);

    bool is_first = !image->file;
    int descriptor = is_first ? create_file(image)
                              : (int)raw_syscall(SYS_openat, AT_FDCWD, image->file->path,
                                                 O_WRONLY | O_APPEND | O_CLOEXEC);
    long size = append(image, descriptor, is_first, now, end);
    if (descriptor >= 0 && close(descriptor) != 0)
        size = -errno;
    image->has_failed = size < 0;
    if (image->has_failed) {
        image->run->write_failure = (int)-size;
        return;
    }
    bool has_doubled = size > 2 * image->compact_size + TOLERATED_GROWTH;
    /* The last also has all that was learnt of the process since the first write. */
    if (!is_first && (end || (has_doubled && now >= image->next_rewrite)))
        rewrite(image, now, end);
    if (end || now >= image->next_blocked)
        write_blocked(image, now);
}

void outside_image_remove(struct outside_image *image)
{
    if (!image->file)
        return;
    g_autofree char *blocked = blocked_path(image);
    unlink(blocked);
    unlink(image->file->path);
}
