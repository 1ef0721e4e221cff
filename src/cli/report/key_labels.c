#include "cli/report/key_labels.h"

#include <string.h>

#include "analysis/breakdown/period_rows.h"
#include "analysis/variables/variable_view.h"
#include "cli/output/cost_cells.h"
#include "cli/report/loop_cells.h"
#include "recording/period_records.h"
#include "symbols/names.h"

const char *region_name(const struct profile *profile, uint32_t region)
{
    return region == NO_ID ? NULL : profile->functions[region].name;
}

/* A thread starts out named after its program, cut to 15 bytes. */
static bool has_own_name(const struct process *process, const struct thread *thread)
{
    return thread->number > 0 && thread->name && process->command &&
           !strstr(process->command, thread->name);
}

static char *label_threads(const struct profile *profile, const struct thread *thread, enum key key)
{
    const struct process *process = &profile->processes[thread->process];
    switch (key) {
    case KEY_THREAD:
        if (has_own_name(process, thread))
            return g_strdup_printf("thread %u (%s)", thread->number, thread->name);
        return g_strdup_printf("thread %u", thread->number);
    case KEY_RANK:
        if (process->rank == NO_ID)
            return g_strdup("[no rank]");
        return g_strdup_printf("rank %u%s%s", process->rank, process->host ? " on " : "",
                               process->host ? process->host : "");
    case KEY_PROCESS:
        return g_strdup_printf("%u %s", process->pid, process->command ? process->command : "");
    case KEY_PHASE:
        return g_strdup(thread->phase ?: "[whole run]");
    case KEY_TIME: {
        struct period_facts window = thread_window(profile, (uint32_t)(thread - profile->threads));
        return window.to ? describe_window(window.from, window.to, grid_time(1, profile->cut.shift))
                         : g_strdup("[whole run]");
    }
    default:
        return thread->part ? g_strdup_printf("part %u", thread->part) : g_strdup("[whole run]");
    }
}

static char *text_or(const char *text, const char *otherwise)
{
    return g_strdup(text ? text : otherwise);
}

/* Beside a line, that of the OpenMP region says little. */
static struct key_label label_line(const char *function, char *source, const char *module)
{
    size_t parent = function && is_openmp_body_name(function) ? openmp_parent_length(function) : 0;
    return (struct key_label){g_strdup(function), source, module,
                              source && parent > 0 ? strlen(function) - parent : 0};
}

static struct key_label label_loop(const struct profile *profile, const struct loop *loop)
{
    g_autofree char *place = describe_loop(profile, loop);
    /* The module has a column of its own. */
    const char *address = loop->source.line ? NULL : strrchr(place, '+');
    return label_line(loop->source.function, g_strdup(address ? address + 1 : place),
                      profile_module_name(profile, loop->module));
}

/* Of "chunk%tiles%field%density", the end tells most, and a narrow column would cut that. */
static char *last_components(const char *name)
{
    g_autoptr(GRegex) outer = g_regex_new("\\w+%(?:\\w+%)+(?=\\w+%\\w)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(outer, name, -1, 0, "…", 0, NULL);
}

static struct key_label label_variable(const struct variable *variable)
{
    g_autofree char *description = describe_variable(variable);
    char *name = last_components(description);
    return (struct key_label){
        name,
        variable->file ? g_strdup_printf("%s:%u", basename(variable->file), variable->line) : NULL,
        variable->module, strlen(strstr(name, " in ") ?: "")};
}

struct key_label label_row(const struct breakdown *breakdown, const struct breakdown_row *row,
                           enum key key)
{
    const struct profile *profile = breakdown->view->profile;
    const struct function *function =
        &profile->functions[breakdown->view->frames[row->frame].function];
    const struct location *location = view_location(breakdown->view, row->frame);
    const char *module = profile_module_name(profile, function->module);
    uint32_t value = breakdown_value(breakdown, row, key);
    switch (key) {
    case KEY_FUNCTION:
        return (struct key_label){g_strdup(function->name),
                                  describe_source(profile, function->file, function->line),
                                  .module = module};
    case KEY_LINE:
        return label_line(function->name, describe_source(profile, location->file, location->line),
                          module);
    case KEY_LOOP:
        if (value == NO_ID)
            return (struct key_label){.name = g_strdup("[outside loops]")};
        return label_loop(profile, row_loop(breakdown, row));
    case KEY_FILE:
        return (struct key_label){
            .name = text_or(profile_file_path(profile, value), "[no source file]")};
    case KEY_MODULE:
        return (struct key_label){.name = text_or(module, "[no module]")};
    case KEY_CLASS:
        return (struct key_label){.name = text_or(function->scope, "[no class]")};
    case KEY_VARIABLE:
        return label_variable(frame_variable(breakdown->view, row->frame));
    case KEY_REGION:
        return (struct key_label){.name =
                                      text_or(region_name(profile, value), "[outside regions]")};
    default:
        return (struct key_label){.name =
                                      label_threads(profile, &profile->threads[row->thread], key)};
    }
}

const char *key_heading(enum key key)
{
    static const char *const headings[KEY_COUNT] = {
        [KEY_FUNCTION] = "Function", [KEY_LINE] = "Function",     [KEY_LOOP] = "Function",
        [KEY_FILE] = "File",         [KEY_MODULE] = "Module",     [KEY_CLASS] = "Class",
        [KEY_REGION] = "Region",     [KEY_VARIABLE] = "Variable", [KEY_THREAD] = "Thread",
        [KEY_RANK] = "Rank",         [KEY_PROCESS] = "Process",   [KEY_PART] = "Part",
        [KEY_PHASE] = "Phase",       [KEY_TIME] = "Time",
    };
    return headings[key];
}

void key_label_deinit(struct key_label *label)
{
    g_free(label->name);
    g_free(label->source);
}
