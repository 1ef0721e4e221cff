#include "profile/loading/image.h"

#include "profile/loading/missing_children.h"
#include <string.h>

#include "base/arch/architecture.h"
#include "profile/loading/jobs.h"
#include "profile/perf_maps.h"
#include "profile/python_frames.h"
#include "support/shell.h"

static const char *read_text(struct profile *profile, struct byte_reader *fields)
{
    return profile_span_text(profile, bytes_span(fields));
}

const char *read_command_line(struct profile *profile, struct byte_reader *fields)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (uint64_t left = bytes_number(fields); left > 0 && !fields->failed; left--) {
        struct byte_span span = bytes_span(fields);
        g_autofree char *word = g_strndup((const char *)span.data, span.size);
        g_autofree char *quoted = shell_word(word);
        if (line->len > 0)
            g_string_append_c(line, ' ');
        g_string_append(line, quoted);
    }
    return line->len > 0 ? profile_text(profile, line->str) : NULL;
}

static const char *read_allowed_processors(struct profile *profile, struct byte_reader *fields)
{
    struct byte_span mask = bytes_left(fields) ? bytes_span(fields) : (struct byte_span){0};
    g_autofree char *flags = g_malloc0(8 * mask.size + 1);
    for (size_t bit = 0; bit < 8 * mask.size; bit++)
        flags[bit] = mask.data[bit / 8] >> bit % 8 & 1 ? '1' : '0';
    return *flags ? profile_text(profile, flags) : NULL;
}

static const char *read_architecture(struct profile *profile, struct byte_reader *fields)
{
    const char *name = bytes_left(fields) ? read_text(profile, fields) : NULL;
    /* Sonde ran on nothing else before it stored the name. */
    name = name ? name : "x86-64";
    if (strcmp(name, ARCHITECTURE_NAME) != 0)
        profile_add_note(profile, true,
                         "This sonde decodes only " ARCHITECTURE_NAME " code, so machine code, "
                         "loops and Flops are missing for what ran on %s. Read the profile there.",
                         name);
    return name;
}

void image_init(struct image *image, struct profile *profile, struct byte_reader *fields)
{
    struct process process = {.rank = NO_ID};
    process.host = read_text(profile, fields);
    process.executable = read_text(profile, fields);
    process.pid = (uint32_t)bytes_number(fields);
    process.parent_pid = (uint32_t)bytes_number(fields);
    process.processors = (uint32_t)bytes_number(fields);
    process.start = bytes_number(fields);
    process.command = read_command_line(profile, fields);
    process.allowed_processors = read_allowed_processors(profile, fields);
    process.architecture = read_architecture(profile, fields);
    process.vector_bits = bytes_left(fields) ? (uint32_t)bytes_number(fields) : 0;
    *image = (struct image){.profile = profile,
                            .process = profile_add_process(profile, process),
                            .unknown_code = NO_ID};
    id_map_intern(&image->modules, MARKER_MODULE, MARKER_MODULE);
}

void image_deinit(struct image *image)
{
    id_map_deinit(&image->modules);
    id_map_deinit(&image->threads);
}

uint32_t image_module(const struct image *image, uint64_t id, struct byte_reader *fields)
{
    uint32_t module = id_map_find(&image->modules, id);
    if (module == NO_ID)
        bytes_fail(fields);
    return module;
}

void image_place_unknown_code(struct image *image, uint32_t *module, uint64_t *address)
{
    if (*module != MARKER_MODULE || *address < MARKER_LIMIT)
        return;
    if (image->unknown_code == NO_ID) {
        const char *map = perf_map_of(image->profile, &image->profile->processes[image->process]);
        struct module generated = {
            .path = GENERATED_CODE_NAME, .kind = MODULE_GENERATED, .perf_map = map};
        image->unknown_code =
            map ? profile_intern_module(image->profile, generated) : MARKER_MODULE;
    }
    *module = image->unknown_code;
    if (*module == MARKER_MODULE)
        *address = MARKER_UNKNOWN_CODE;
}

uint32_t image_thread(struct image *image, uint64_t id, uint32_t part, struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    uint32_t whole = id < NO_ID ? id_map_find(&image->threads, id) : NO_ID;
    if (whole == NO_ID)
        bytes_fail(fields);
    if (whole == NO_ID || part == 0)
        return whole;
    uint32_t thread =
        id_map_intern(&image->threads, id_pair(part, (uint32_t)id), profile->thread_count);
    if (thread == profile->thread_count) {
        profile_add_thread(profile, profile->threads[whole]);
        profile->threads[thread].part = part;
    }
    return thread;
}

static const char *read_build_id(struct profile *profile, struct byte_reader *fields)
{
    enum {
        LONGEST_BUILD_ID = 64
    };
    static const char digits[] = "0123456789abcdef";
    struct byte_span bytes = bytes_span(fields);
    char text[2 * LONGEST_BUILD_ID + 1] = "";
    for (size_t index = 0; index < MIN(bytes.size, LONGEST_BUILD_ID); index++) {
        text[2 * index] = digits[bytes.data[index] >> 4];
        text[2 * index + 1] = digits[bytes.data[index] & 0xf];
    }
    return bytes.size > 0 ? profile_text(profile, text) : NULL;
}

static void read_module(struct image *image, struct byte_reader *fields)
{
    uint64_t id = bytes_number(fields);
    uint64_t kind = bytes_number(fields);
    struct module module = {.kind = kind < MODULE_MARKERS ? (enum module_kind)kind : MODULE_FILE};
    module.path = read_text(image->profile, fields);
    module.build_id = read_build_id(image->profile, fields);
    module.file_size = bytes_number(fields);
    module.modified = bytes_number(fields);
    module.contents = bytes_span(fields);
    module.contents_address = bytes_number(fields);
    if (!module.path)
        module.path = module.kind == MODULE_VDSO ? "[vdso]" : GENERATED_CODE_NAME;
    if (module.kind == MODULE_GENERATED)
        module.perf_map = perf_map_of(image->profile, &image->profile->processes[image->process]);
    const char *architecture = image->profile->processes[image->process].architecture;
    if (g_strcmp0(architecture, ARCHITECTURE_NAME) != 0)
        module.foreign_architecture = architecture;
    if (!fields->failed)
        id_map_intern(&image->modules, id,
                      module.kind == MODULE_PYTHON ? python_module(image->profile)
                                                   : profile_intern_module(image->profile, module));
}

static void read_python_function(struct profile *profile, struct byte_reader *fields)
{
    uint64_t key = bytes_number(fields);
    struct recorded_function function = {.name = read_text(profile, fields)};
    function.file = read_text(profile, fields);
    function.first_line = (uint32_t)bytes_number(fields);
    function.is_qualified = bytes_number(fields) != 0;
    if (!fields->failed)
        python_function_define(profile, key, function);
}

static void read_thread(struct image *image, struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    struct thread thread = {.process = image->process};
    thread.number = (uint32_t)bytes_number(fields);
    thread.tid = (uint32_t)bytes_number(fields);
    thread.name = read_text(profile, fields);
    thread.start = bytes_number(fields);
    if (fields->failed)
        return;
    uint32_t id = id_map_intern(&image->threads, thread.number, profile->thread_count);
    if (id == profile->thread_count)
        profile_add_thread(profile, thread);
    profile->threads[id].name = thread.name;
}

static void read_metrics(struct image *image, struct byte_reader *fields)
{
    image->metric_count = 0;
    for (uint64_t left = bytes_number(fields); left > 0 && !fields->failed; left--) {
        const char *name = read_text(image->profile, fields);
        const char *unit = read_text(image->profile, fields);
        uint32_t metric = name ? profile_intern_metric(image->profile, name, unit) : NO_ID;
        if (metric == NO_ID || image->metric_count == METRIC_LIMIT)
            bytes_fail(fields);
        else
            image->metrics[image->metric_count++] = metric;
    }
}

static void read_note(struct profile *profile, struct byte_reader *fields)
{
    bool is_warning = bytes_number(fields) != 0;
    const char *text = read_text(profile, fields);
    if (text)
        profile_add_note(profile, is_warning, "%s", text);
}

static uint64_t read_progress(struct process *process, struct byte_reader *fields)
{
    uint64_t elapsed = bytes_number(fields);
    process->elapsed = MAX(process->elapsed, elapsed);
    return elapsed;
}

static void read_ending(const struct image *image, struct byte_reader *fields)
{
    struct process *process = &image->profile->processes[image->process];
    /* How it ended after --duration is no part of the profile. */
    if (process->ending == ENDING_STOPPED)
        return;
    uint64_t how = bytes_number(fields);
    process->ending = how <= ENDING_UNKNOWN ? (enum ending)how : ENDING_NONE;
    process->ending_code = (uint32_t)bytes_number(fields);
    read_progress(process, fields);
    process->user_time = bytes_number(fields);
    process->system_time = bytes_number(fields);
    uint64_t children_time = bytes_left(fields) > 0 ? bytes_number(fields) : 0;
    if (children_time > 0)
        note_children_time(image->profile, image->process, children_time);
}

static void read_rank(struct image *image, struct byte_reader *fields)
{
    uint64_t rank = bytes_number(fields);
    uint64_t world_size = bytes_number(fields);
    uint64_t job = bytes_left(fields) > 0 ? bytes_number(fields) : 0;
    if (fields->failed || rank >= RANK_LIMIT || world_size > RANK_LIMIT || job >= RANK_LIMIT) {
        bytes_fail(fields);
        return;
    }
    struct profile *profile = image->profile;
    struct process *process = &profile->processes[image->process];
    process->rank = process->job_rank = (uint32_t)rank;
    process->job = job ? (uint32_t)job : process->job;
    process->job_size = (uint32_t)MAX(process->job_size, MAX(world_size, rank + 1));
    profile->world_size = MAX(profile->world_size, process->job_size);
}

static void read_core_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    struct process *process = &image->profile->processes[image->process];
    switch (type) {
    case RECORD_MODULE:
        read_module(image, fields);
        break;
    case RECORD_PYTHON_FUNCTION:
        read_python_function(image->profile, fields);
        break;
    case RECORD_THREAD:
        read_thread(image, fields);
        break;
    case RECORD_METRICS:
        read_metrics(image, fields);
        break;
    case RECORD_NOTE:
        read_note(image->profile, fields);
        break;
    case RECORD_PROGRESS:
        image->progress = read_progress(process, fields);
        break;
    case RECORD_END:
        read_ending(image, fields);
        break;
    case RECORD_RANK:
        read_rank(image, fields);
        break;
    default:
        break;
    }
}

const struct family_loader core_loader = {.read = read_core_record};
