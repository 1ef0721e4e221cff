#include "cli/command_line/command.h"
#include "cli/record/attach.h"
#include "cli/record/run.h"
#include "launch/program.h"
#include "launch/sampler_launch.h"
#include "launch/simulation.h"
#include "recording/period_records.h"
#include "support/error.h"

static const struct command_option record_options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "PATH",
     .help = "The profile to write; all ranks give the same. By default a new name in the current "
             "folder. An earlier profile is never overwritten."},
    {.name = "pid",
     .value = "PID,...",
     .help = "Sample these running processes and their descendants in place of starting a "
             "program, until Ctrl-C or their end. May be repeated."},
    {.name = "rate",
     .value = "HZ",
     .help = "Samples per second and thread. By default 500, falling to 50 as the run grows."},
    {.name = "event",
     .value = "NAME",
     .help = "Also sample a perf event: cycles, cache-misses, branch-misses, page-faults, ..."},
    {.name = "memory", .help = "Also record allocations, for sonde memory."},
    {.name = "io", .help = "Also record operations on files, for sonde io."},
    {.name = "locks", .help = "Also record waits for mutexes, for sonde locks."},
    {.name = "exact", .help = "Count every instruction, call and jump instead of sampling."},
    {.name = "cache", .help = "Also simulate the caches, as Cachegrind does. Implies --exact."},
    {.name = "roofline",
     .help = "As --cache, with all that sonde roofline needs. Measures the machine afterwards."},
    {.name = "cache-sample",
     .help = "As --cache, but only in bursts: several times faster, and misses are estimates."},
    {.name = "branches", .help = "Also simulate branch prediction. Implies --exact."},
    {.name = "I1",
     .value = "SIZE,WAYS,LINE",
     .help = "The instruction cache, in bytes; this machine's by default. Implies --cache."},
    {.name = "D1", .value = "SIZE,WAYS,LINE", .help = "Likewise, the first-level data cache."},
    {.name = "LL", .value = "SIZE,WAYS,LINE", .help = "Likewise, the last-level cache."},
    {.name = "phase-at",
     .value = "FUNCTION",
     .help = "Start a phase of that name when the function first runs. May be repeated."},
    {.name = "duration",
     .value = "SECONDS",
     .help = "Stop recording after that long. The program runs on."},
    {.name = "html",
     .value = "FILE",
     .help = "Also write the page of sonde html when the run ends."},
    {.name = "no-source", .help = "Store no source text, in the profile or in --html."},
    {.name = "quiet", .letter = 'q', .help = "Print no summary."},
    {0},
};

static bool read_simulation(const struct arguments *arguments, GPtrArray *settings, GError **error)
{
    struct simulation_request request = {
        .branches = argument_given(arguments, "branches"),
        .bursts = argument_given(arguments, "cache-sample"),
        .roofline = argument_given(arguments, "roofline"),
        .geometries = {argument_text(arguments, "I1"), argument_text(arguments, "D1"),
                       argument_text(arguments, "LL")},
    };
    request.caches = argument_given(arguments, "cache") || request.roofline || request.bursts ||
                     request.geometries[CACHE_I1] || request.geometries[CACHE_D1] ||
                     request.geometries[CACHE_LL];
    if (!simulation_settings(&request, settings, NULL, error))
        return false;
    g_ptr_array_add(settings, NULL);
    return true;
}

static bool read_hooks(const struct arguments *arguments, struct run_request *request,
                       GError **error)
{
    for (unsigned index = 0; index < HOOK_LIBRARY_COUNT; index++) {
        const char *name = hook_library_names[index];
        if (argument_given(arguments, name) && request->is_exact)
            return fail_usage(error,
                              "--%s is for sampling, and this run would count instead.\nLeave it "
                              "out, or record twice.",
                              name);
        request->hooks |= (unsigned)argument_given(arguments, name) << index;
    }
    return true;
}

static bool read_request(const struct arguments *arguments, const char *const *settings,
                         struct run_request *request, GError **error)
{
    *request = (struct run_request){.command = arguments->operands,
                                    .output = argument_text(arguments, "output"),
                                    .page = argument_text(arguments, "html"),
                                    .event = argument_text(arguments, "event"),
                                    .is_exact = argument_given(arguments, "exact") || settings[0],
                                    .exact_settings = settings,
                                    .measures_ceilings = argument_given(arguments, "roofline"),
                                    .without_source = argument_given(arguments, "no-source"),
                                    .is_quiet = argument_given(arguments, "quiet")};
    if (arguments->operand_count == 0 && !argument_given(arguments, "pid"))
        return fail_usage(error,
                          "record needs a program to run.\nFor example: sonde record ./model");
    if (request->is_exact && (request->event || argument_given(arguments, "rate")))
        return fail_usage(error, "--rate and --event are for sampling, and this run would count "
                                 "instead.\nLeave them out, or record twice.");
    if (request->measures_ceilings && argument_given(arguments, "duration"))
        return fail_usage(error, "--roofline must count the same work as a sampled run, and "
                                 "--duration would cut it elsewhere.\nUse a smaller input.");
    return read_hooks(arguments, request, error) &&
           argument_number(arguments, "rate", 1, HIGHEST_RATE, &request->rate, error);
}

static bool read_phases(const struct arguments *arguments, GPtrArray *functions,
                        struct run_request *request, GError **error)
{
    for (uint32_t index = 0; index < arguments->option_count; index++) {
        const struct given_option *given = &arguments->options[index];
        if (strcmp(given->option->name, "duration") == 0) {
            if (!option_seconds(given, &request->duration, error))
                return false;
            if (request->duration == 0)
                return fail_usage(error, "--duration must be more than 0 seconds.");
        } else if (strcmp(given->option->name, "phase-at") == 0) {
            if (!*given->value || strlen(given->value) > PHASE_NAME_LIMIT)
                return fail_usage(error,
                                  "--phase-at takes a function's name of at most %d bytes.\n"
                                  "Leave out its parameters.",
                                  PHASE_NAME_LIMIT);
            g_ptr_array_add(functions, (void *)given->value);
        }
    }
    g_ptr_array_add(functions, NULL);
    request->phase_functions = (const char *const *)functions->pdata;
    return true;
}

/* The first option that sampling from outside cannot serve, or NULL. */
static const char *find_inside_option(const struct arguments *arguments)
{
    static const char *const served[] = {"pid",  "output",    "rate",  "duration",
                                         "html", "no-source", "quiet", NULL};
    for (uint32_t index = 0; index < arguments->option_count; index++) {
        if (!g_strv_contains(served, arguments->options[index].option->name))
            return arguments->options[index].option->name;
    }
    return NULL;
}

/* Lists are as pgrep and pidof print them. */
static bool read_pids(const struct arguments *arguments, GArray *pids, GError **error)
{
    g_autofree const char **lists = argument_texts(arguments, "pid");
    g_autofree char *list = g_strjoinv(",", (char **)lists);
    g_auto(GStrv) words = g_strsplit_set(list, ", \t\r\n", -1);
    for (char **word = words; *word; word++) {
        guint64 number;
        if (!**word)
            continue;
        if (!g_ascii_string_to_unsigned(*word, 10, 1, INT_MAX, &number, NULL))
            return fail_usage(error,
                              "--pid takes process ids, not '%s'.\nFor example: sonde record --pid "
                              "$(pgrep -d, model)",
                              *word);
        g_array_append_vals(pids, &(int){(int)number}, 1);
    }
    return pids->len > 0 ||
           fail_usage(error, "--pid got no process id.\nCheck that the program runs on this host.");
}

static int run_attached(const struct arguments *arguments, struct run_request *request,
                        GError **error)
{
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(int));
    if (!read_pids(arguments, pids, error))
        return STATUS_OWN_FAILURE;
    request->pids = (int *)pids->data;
    request->pid_count = pids->len;
    return record_attached(request, error);
}

static bool check_attaching(const struct arguments *arguments, GError **error)
{
    const char *option = find_inside_option(arguments);
    if (option)
        return fail_usage(error,
                          "--%s works inside the program, and --pid stays outside.\nLeave it out, "
                          "or start the program under sonde record.",
                          option);
    return arguments->operand_count == 0 ||
           fail_usage(error,
                      "--pid samples what is running, and '%s' would be a program to start.\nGive "
                      "one of the two. Put commas between process ids.",
                      arguments->operands[0]);
}

static int run_record(const struct arguments *arguments, GError **error)
{
    struct run_request request;
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    bool attaches = argument_given(arguments, "pid");
    if ((attaches && !check_attaching(arguments, error)) ||
        !read_simulation(arguments, settings, error) ||
        !read_request(arguments, (const char *const *)settings->pdata, &request, error) ||
        !read_phases(arguments, functions, &request, error))
        return STATUS_OWN_FAILURE;
    request.inside_option = request.is_exact ? NULL : find_inside_option(arguments);
    return attaches ? run_attached(arguments, &request, error) : record_run(&request, error);
}

const struct command record_command = {
    .name = "record",
    .operands = "[--] PROGRAM [ARG...]",
    .summary = "Run a program and write its profile",
    .description =
        "Runs the program as it is, with all its threads and child processes, and prints a summary "
        "to standard error. The program keeps its streams, signals and exit status. sonde's own "
        "failures exit 125; a program that cannot be run, 126; and one that is not found, 127.",
    .options = {record_options},
    .examples =
        (const struct command_example[]){
            {"sonde record ./model input.nml", "Find out where the time goes."},
            {"mpirun -np 4 sonde record -o run1 ./model", "One profile of all ranks."},
            {"sonde record --pid 4711 --duration 30", "Look at a job that is running."},
            {"sonde record --phase-at step ./model", "Keep start-up apart from the time loop."},
            {"sonde record --memory ./model", "Also find out what holds the memory."},
            {"sonde record --exact ./model", "Exact instruction and call counts."},
            {"sonde record --cache --branches ./model", "Misses and mispredictions per line."},
            {"sonde record --event cache-misses ./model", "Where the processor counts them."},
            {0},
        },
    .runs_a_program = true,
    .run = run_record,
};
