"""What the stress run repeats: subjects, each with the names of the tests that try it."""

from stress.commands import HOOKS, TOP_RATE

# Ways in which profilers have failed their users.
PITFALLS = {
    "throwing, tracing and loading": ["threads_that_throw_trace_load_and_allocate_never_hang"],
    "own malloc and wrappers": ["own_malloc_and_wrappers_are_never_entered"],
    "small stacks": ["smallest_stacks_do_not_overflow", "small_stacks"],
    "sleeps": ["no_sleep_returns_early"],
    "children": [
        "children_of_a_large_process_appear_once_each",
        "each_child_counts_only_its_own_work",
    ],
    "signals, -pg and exec": [
        "program_that_uses_blocks_and_resets_every_signal",
        "program_that_waits_for_the_samplers_signal",
        "a_storm_of_signals_changes_no_result_and_no_count",
        "a_timer_that_outruns_its_handler_does_not_starve_the_program",
        "gprof_build_still_writes_its_file",
        "exec_is_followed_and_keeps_blocked_signals",
        "exec_after_the_first_save",
        "the_kernel_seems_the_same",
    ],
    "descriptors and folders": [
        "descriptors_are_the_programs_own",
        "a_program_that_ends_with_no_descriptor_free_keeps_its_counts",
    ],
    "faults and contexts": [
        "fault_handlers_traps_cancellation_and_coroutines",
        "handlers_see_the_faulting_instruction",
        "calls_that_are_left_stop_costing",
        "coroutines_cost_only_while_they_run",
    ],
    "native instructions": ["processor_features_and_results_are_native"],
    "huge COMMON block": ["huge_common_block_with_an_unlimited_stack"],
    "other runtimes": [
        "python_with_native_libraries",
        "program_that_generates_code",
        "trampolines_on_the_stack",
        "leak_checker_finds_the_lost_block_and_no_other",
    ],
    "pow": ["sampled_powers_are_charged_to_their_lines", "counted_powers_are_called_once_each"],
    "assembly": ["assembly_without_unwind_data_has_its_caller", "counted_assembly_has_its_caller"],
    "large and deep stacks": ["main_includes_everything", "counted_main_includes_everything"],
    "plug-ins at one address": [
        "plugins_at_one_address_each_get_their_own_cost",
        "counted_plugins_at_one_address_each_get_their_own_cost",
    ],
    "names": [
        "clones_and_cold_parts_merge_into_their_function",
        "fortran_procedures",
        "sampled_clones_have_their_functions_names",
        "sampled_procedures_and_regions_have_their_names",
    ],
    "wall time": ["wall_time_is_under_its_callers"],
    "OpenMP waiting": [
        "serial_time_and_skews_that_cancel_out",
        "waiting_is_called_waiting_under_the_fork",
        "the_runtime_is_set_apart",
    ],
    "MPI bindings": ["all_four_bindings", "counted_calls_through_all_four_bindings"],
    "MPI launches": [
        "both_orders",
        "launcher_in_a_script_is_no_rank",
        "mpi_program_without_a_launcher",
        "two_jobs_at_once_in_one_folder",
    ],
    "rebuilt or deleted program": [
        "names_code_and_source_outlive_the_files",
        "a_rebuilt_program_changes_nothing_and_its_source_is_flagged",
        "binary_that_is_replaced_during_the_run_keeps_its_names",
    ],
    "sudden ends": [
        "sudden_end_keeps_the_profile_and_says_so",
        "error_stop",
        "death_of_a_job_scripts_model_is_reported",
        "readable_while_running_and_after_the_whole_job_is_killed",
        "a_dead_rank_is_named_and_the_rest_reported",
        "ranks_outlive_mpi_abort",
    ],
    "long runs and many processes": [
        "size_levels_off",
        "sigkill_keeps_the_counts_and_the_file_levels_off",
        "a_thousand_short_processes",
        "a_thousand_counted_processes",
    ],
    "poor file systems": [
        "file_system_without_locks_renames_or_mappings_and_with_short_writes",
        "file_size_limit_gives_one_warning",
        "full_disk_gives_one_warning",
        "read_only_folder_is_refused_before_the_start",
    ],
    "locked-down site": ["ordinary_user_on_a_locked_down_site"],
    "millions of events": ["many_short_regions", "ten_million_probes"],
    "--memory, --io and --locks": ["hooks_in_any_company"],
    "--phase-at": ["threads_race_to_begin_a_phase"],
    "--duration": ["the_recording_ends_at_any_moment"],
    "--cache-sample and --roofline": ["simulations_change_no_count"],
    "the falling rate": ["the_default_rate_falls_and_early_code_keeps_its_share"],
    "Python's frames": [
        "every_call_is_one_that_python_made",
        "a_program_that_loads_python_has_its_frames",
        "workers_and_fortran_are_charged_to_the_lines_that_called",
    ],
    "static programs": [
        "a_static_program_runs_on",
        "a_static_program_with_a_thread_and_a_child",
        "time_is_counted_once_through_execs_between_the_two_kinds",
    ],
    "--pid": [
        "attaching_and_leaving_at_any_moment",
        "libraries_at_one_address_and_an_exec",
        "the_program_outlives_the_recording",
    ],
}

PARTS = {
    "pitfalls": PITFALLS,
    "programs": {
        "Debian's programs": ["debian_program", "traces_change_no_count_of_a_real_program"]
    },
    "combinations": {"options together": ["options_work_together_or_are_refused"]},
    "cuts": {"cut profiles": ["profile_cut_at_every_offset"]},
    "launchers": {
        "Slurm": [
            "slurm_in_every_order",
            "slurm_exports_what_it_did_without_sonde",
            "slurms_shells_and_scripts_are_no_ranks",
            "slurm_broadcasts_the_executable",
            "mpi_under_slurm",
            "the_manuals_batch_script_and_a_summary_under_slurm",
        ],
        "other MPI libraries": ["other_mpi_in_every_order", "other_mpi_on_two_hosts"],
    },
}

# These leave no whole profile, on purpose.
SPOIL_THEIR_PROFILE = {"file_size_limit_gives_one_warning", "profile_cut_at_every_offset"}

# Options that no trial of a subject adds.
WITHHELD = {
    "static programs": HOOKS,
    "--pid": HOOKS,
    "the falling rate": TOP_RATE,
    # The program counts the sampler's time as its own, and at the top rate that is a seventh.
    "plug-ins at one address": TOP_RATE,
    "options together": TOP_RATE + HOOKS,
}
