"""Programs that sleep, take signals, or have next to no stack."""

from pathlib import Path

from transparency.engines import each_engine, inclusive_costs, same_as_native


@each_engine
def test_no_sleep_returns_early(engine, build):
    assert same_as_native(engine, build("sleeps.c", "-pthread")) == "0 early returns\n"


@each_engine
def test_smallest_stacks_do_not_overflow(engine, build):
    # Lazy binding saves all vector registers on the stack, and would overflow it natively.
    program = build("small_stacks.c", "-pthread", "-fopenmp", "-Wl,-z,now")
    same_as_native(engine, program, env={"OMP_STACKSIZE": "32K", "OMP_WAIT_POLICY": "passive"})
    assert "work_near_the_end" in inclusive_costs()


@each_engine
def test_program_that_uses_blocks_and_resets_every_signal(engine, build):
    same_as_native(engine, build("every_signal.c", "-pthread"))
    assert {"work_with_handlers", "work_blocked", "work_after_reset"} <= set(inclusive_costs())


@each_engine
def test_program_that_waits_for_the_samplers_signal(engine, build):
    same_as_native(engine, build("urgent_signal.c", "-pthread"))
    assert "work_afterwards" in inclusive_costs()


@each_engine
def test_fault_handlers_traps_cancellation_and_coroutines(engine, build):
    same_as_native(engine, build("contexts.c", "-pthread", "-lm"))
    assert "coroutine" in inclusive_costs()


@each_engine
def test_gprof_build_still_writes_its_file(engine, build):
    same_as_native(engine, build("ending.c", "-pg"), "return", 0.2, env={"GMON_OUT_PREFIX": "gmon"})
    sizes = [path.stat().st_size for path in Path().glob("gmon.*")]
    assert len(sizes) == (3 if engine == "sampled" else 2) and len(set(sizes)) == 1
