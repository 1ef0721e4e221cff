#include "analysis/io/io.h"

#include "analysis/view/own_code.h"
#include "profile/line_key.h"
#include "profile/loading/load_io.h"
#include "recording/numbered_paths.h"
#include "support/array.h"
#include "symbols/identity.h"

/* What is known of a file while the images' groups are joined. */
struct joined {
    const char *path;
    uint64_t differing;
    bool has_more;
    bool is_partly_kept;     /* A filter left out some of the writing. */
    bool has_unused_members; /* Perhaps, as it left out other calls of a kept process. */
};

struct gathering {
    const struct view *view;
    const struct io_data *data;
    struct io_analysis *analysis;
    struct joined *joined; /* By file. */
    uint32_t joined_count;
    uint32_t *group_files;
    struct id_map file_ids, site_ids, users;
};

static void add_amounts(struct io_amounts *sum, const struct io_calls *calls)
{
    sum->calls[calls->operation] += calls->count;
    sum->time += calls->time;
    if (calls->operation != IO_READ && calls->operation != IO_WRITE)
        return;
    *(calls->operation == IO_READ ? &sum->bytes_read : &sum->bytes_written) += calls->bytes;
    sum->sized_calls[calls->size_class] += calls->count;
    sum->sized_bytes[calls->size_class] += calls->bytes;
    sum->sized_time[calls->size_class] += calls->time;
}

static uint32_t file_of(struct gathering *gathering, uint32_t group_id)
{
    struct io_analysis *analysis = gathering->analysis;
    const struct io_group *group = &gathering->data->groups[group_id];
    uint32_t *id = &gathering->group_files[group_id];
    if (*id != NO_ID)
        return *id;
    *id = id_map_intern(&gathering->file_ids, hash_path(group->path, false), analysis->file_count);
    if (*id == analysis->file_count) {
        array_append(analysis->files, analysis->file_count, (struct io_file){0});
        array_append(gathering->joined, gathering->joined_count,
                     (struct joined){.path = group->path});
    }
    struct joined *joined = &gathering->joined[*id];
    joined->differing |= group->differing | differing_numbers(joined->path, group->path);
    joined->has_more |= group->has_more;
    return *id;
}

static void add_to_site(struct gathering *gathering, const struct io_calls *calls, uint32_t file)
{
    const struct profile *profile = gathering->view->profile;
    struct io_analysis *analysis = gathering->analysis;
    struct own_call call = own_call_of_node(profile, calls->node);
    uint64_t key = identity_with_number(line_key(profile, call.location), file);
    uint32_t id = id_map_intern(&gathering->site_ids, key, analysis->site_count);
    if (id == analysis->site_count)
        array_append(analysis->sites, analysis->site_count,
                     (struct io_site){.location = call.location, .callee = NO_ID, .file = file});
    struct io_site *site = &analysis->sites[id];
    add_amounts(&site->amounts, calls);
    if (call.location != NO_ID && calls->time >= site->callee_time) {
        site->callee = call.callee;
        site->callee_time = calls->time;
    }
}

static bool is_kept(const struct view *view, const struct io_calls *calls)
{
    return view->threads[calls->thread] && view_in_focus(view, view->item_frames[calls->node]);
}

static void gather_calls(struct gathering *gathering)
{
    const struct profile *profile = gathering->view->profile;
    const struct io_data *data = gathering->data;
    struct io_analysis *analysis = gathering->analysis;
    for (uint32_t index = 0; index < data->call_count; index++) {
        const struct io_calls *calls = &data->calls[index];
        if (!is_kept(gathering->view, calls))
            continue;
        uint32_t id = file_of(gathering, calls->group), users = gathering->users.count;
        uint32_t rank = profile_thread_rank(profile, calls->thread);
        if (rank != NO_ID || profile->world_size == 0)
            analysis->files[id].ranks +=
                id_map_intern(&gathering->users, id_pair(id, rank), users) == users;
        add_amounts(&analysis->files[id].amounts, calls);
        add_amounts(&analysis->total, calls);
        add_to_site(gathering, calls, id);
    }
    for (uint32_t index = 0; index < data->call_count; index++) {
        const struct io_calls *calls = &data->calls[index];
        if (is_kept(gathering->view, calls))
            continue;
        uint32_t id =
            id_map_find(&gathering->file_ids, hash_path(data->groups[calls->group].path, false));
        if (id == NO_ID)
            continue;
        gathering->joined[id].is_partly_kept |= calls->operation == IO_WRITE;
        gathering->joined[id].has_unused_members |= gathering->group_files[calls->group] != NO_ID;
    }
}

/* A file that several processes used counts once, and the last to write saw the largest size. */
static void count_files(struct gathering *gathering)
{
    const struct io_data *data = gathering->data;
    struct id_map firsts = {0};
    g_autofree uint64_t *sizes = g_new0(uint64_t, data->member_count);
    for (uint32_t id = 0; id < data->member_count; id++) {
        const struct io_member *member = &data->members[id];
        uint32_t row = gathering->group_files[member->group];
        if (row == NO_ID)
            continue;
        struct io_file *file = &gathering->analysis->files[row];
        uint32_t first = id_map_intern(&firsts, identity_with_number(member->hash, row), id);
        file->files += first == id;
        file->size += member->size - MIN(member->size, sizes[first]);
        sizes[first] = MAX(sizes[first], member->size);
    }
    id_map_deinit(&firsts);
}

static char *path_pattern(const struct joined *joined)
{
    GString *text = g_string_new(NULL);
    unsigned number = 0;
    for (const char *next = joined->path; *next;) {
        const char *end = is_digit(*next) ? skip_number(next) : next + 1;
        if (is_digit(*next) && joined->differing & number_bit(number++))
            g_string_append_c(text, '*');
        else
            g_string_append_len(text, next, end - next);
        next = end;
    }
    return g_string_free(text, false);
}

static int compare_sites(const void *left, const void *right)
{
    return compare_values(((const struct io_site *)right)->amounts.time,
                          ((const struct io_site *)left)->amounts.time);
}

static int compare_files(const void *left, const void *right, void *files)
{
    const struct io_file *first = (struct io_file *)files + *(const uint32_t *)left;
    const struct io_file *second = (struct io_file *)files + *(const uint32_t *)right;
    return compare_values(second->amounts.time, first->amounts.time);
}

static void sort_rows(struct io_analysis *analysis)
{
    g_autofree uint32_t *order = id_array_create(analysis->file_count);
    g_autofree uint32_t *places = id_array_create(analysis->file_count);
    g_autofree struct io_file *unsorted = analysis->files;
    for (uint32_t id = 0; id < analysis->file_count; id++)
        order[id] = id;
    g_qsort_with_data(order, (int)analysis->file_count, sizeof *order,
                      (GCompareDataFunc)compare_files, unsorted);
    analysis->files = g_new(struct io_file, analysis->file_count);
    for (uint32_t place = 0; place < analysis->file_count; place++) {
        analysis->files[place] = unsorted[order[place]];
        places[order[place]] = place;
    }
    for (uint32_t id = 0; id < analysis->site_count; id++)
        analysis->sites[id].file = places[analysis->sites[id].file];
    array_sort(analysis->sites, analysis->site_count, compare_sites);
}

struct io_analysis *io_analyse(const struct view *view)
{
    const struct io_data *data = profile_io(view->profile);
    if (!data)
        return NULL;
    struct io_analysis *analysis = g_new0(struct io_analysis, 1);
    g_autofree uint32_t *group_files = id_array_create(data->group_count);
    struct gathering gathering = {
        .view = view_whole(view), .data = data, .analysis = analysis, .group_files = group_files};
    gather_calls(&gathering);
    count_files(&gathering);
    bool is_cut = profile_is_cut(view->profile);
    for (uint32_t id = 0; id < gathering.joined_count; id++) {
        const struct joined *joined = &gathering.joined[id];
        struct io_file *file = &analysis->files[id];
        file->path = path_pattern(joined);
        if (joined->has_more || joined->is_partly_kept || is_cut)
            file->size = 0;
        if (joined->has_more || ((is_cut || joined->has_unused_members) && file->files > 1))
            file->files = 0;
    }
    sort_rows(analysis);
    g_free(gathering.joined);
    id_map_deinit(&gathering.file_ids);
    id_map_deinit(&gathering.site_ids);
    id_map_deinit(&gathering.users);
    return analysis;
}

void io_analysis_destroy(struct io_analysis *analysis)
{
    for (uint32_t id = 0; id < analysis->file_count; id++)
        g_free(analysis->files[id].path);
    g_free(analysis->files);
    g_free(analysis->sites);
    g_free(analysis);
}
