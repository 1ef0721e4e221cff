#include <string.h>

#include "analysis/view/quality.h"
#include "analysis/view/time_split.h"
#include "formats/html/sections.h"
#include "profile/busiest.h"

static char *run_title(const struct profile *profile)
{
    const char *executable = main_executable(profile);
    if (executable)
        return g_path_get_basename(executable);
    if (!profile->command)
        return g_path_get_basename(profile->paths[0]);
    g_autofree char *program = g_strndup(profile->command, strcspn(profile->command, " "));
    return g_path_get_basename(program);
}

static void add_note(json_t *notes, const char *text, bool is_warning)
{
    json_array_append_new(notes,
                          json_pack("{so sb}", "text", json_text(text), "isWarning", is_warning));
}

static json_t *pack_notes(const struct view *view)
{
    const struct profile *profile = view->profile;
    json_t *notes = json_array();
    g_autoptr(GPtrArray) warnings = view_warnings(view);
    for (unsigned index = 0; index < warnings->len; index++)
        add_note(notes, warnings->pdata[index], true);
    for (uint32_t id = 0; id < profile->note_count; id++) {
        if (!profile->notes[id].is_warning)
            add_note(notes, profile->notes[id].text, false);
    }
    g_autofree char *hint = missing_lines_hint(view);
    if (hint)
        add_note(notes, hint, false);
    return notes;
}

static char *start_text(const struct profile *profile)
{
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_local((gint64)(profile->start / 1000000000));
    return profile->start && start ? g_date_time_format(start, "%F %R %Z") : NULL;
}

static json_t *pack_time_uses(const struct view *view)
{
    struct time_split split = split_time(view);
    json_t *uses = json_array();
    for (enum time_use use = 0; split.total > 0 && use < TIME_USE_COUNT; use++)
        json_array_append_new(uses, json_pack("{ss sf}", "name", time_use_name(use), "share",
                                              (double)split.times[use] / (double)split.total));
    return uses;
}

json_t *pack_run(const struct view *view)
{
    const struct profile *profile = view->profile;
    struct run_facts facts = gather_run_facts(profile);
    g_autofree char *title = run_title(profile), *started = start_text(profile);
    json_t *run = json_object();
    json_object_set_new(run, "title", json_text(title));
    json_object_set_new(run, "command", json_text(profile->command));
    json_object_set_new(run, "directory", json_text(profile->directory));
    json_object_set_new(run, "engine", json_text(profile->engine));
    json_object_set_new(run, "started", json_text(started));
    json_object_set_new(run, "elapsed", facts.elapsed ? json_count(facts.elapsed) : json_null());
    json_object_set_new(run, "ranks", json_count(facts.ranks));
    json_object_set_new(run, "threads", json_count(facts.threads));
    json_object_set_new(run, "samples", json_count(view->measure.is_sampled ? facts.samples : 0));
    json_object_set_new(run, "completeStacks", json_count(facts.complete_stacks));
    json_object_set_new(run, "timeUses", pack_time_uses(view));
    json_object_set_new(run, "notes", pack_notes(view));
    json_t *paths = add_member(run, "paths", json_array());
    for (uint32_t index = 0; index < profile->path_count; index++)
        json_array_append_new(paths, json_text(profile->paths[index]));
    return run;
}
