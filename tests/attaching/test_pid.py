"""sonde record --pid. The programs wait until sonde says that it has attached."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from harness import (
    FIXED_ADDRESS,
    ROOT,
    SONDE,
    functions,
    need,
    run,
    share_tolerance,
    sonde,
    sonde_json,
    stolen_so_far,
    wait_until,
)
from mpi_harness import SETTINGS, mpirun, ranks_by_job

DENY = ROOT / "tests" / "transparency" / "programs" / "deny.c"
# Root without its capabilities meets every check that another user does.
ORDINARY = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
MAY_READ_MEMORY = not YAMA.exists() or YAMA.read_text() == "0\n"
# The scheduler's statistics may be so old. A thread's last moments also count what the host stole.
TICK = 0.01

pytestmark = pytest.mark.skipif(PARANOIA > 2, reason="kernel.perf_event_paranoid is above 2")


@pytest.fixture
def start(spawn, build):
    def start_stages(*steps, program=None, prefix=ORDINARY, env=None):
        process = spawn(*prefix, program or build("stages.c"), *steps, env=env)
        assert process.stdout.readline() == "ready\n"
        return process

    return start_stages


@pytest.fixture
def attach(spawn):
    def attach_to(*processes, options=(), prefix=ORDINARY):
        pids = ",".join(str(process.pid) for process in processes)
        recorder = spawn(*prefix, SONDE, "record", "-o", "p", *options, "--pid", pids)
        assert "sampling until Ctrl-C" in recorder.stderr.readline()
        return recorder

    return attach_to


def finish(recorder, *programs):
    """Lets the programs run to their end. Returns the CPU time that the last one measured."""
    for program in programs:
        output, errors = program.communicate("\n", timeout=120)
        assert (program.returncode, errors) == (0, "")
    assert recorder.wait(120) == 0
    return float(output or "nan")


def assert_seconds(info, rows, name, seconds, column="inclusive"):
    share = seconds / info["total"]
    allowed = share_tolerance(share, info["samples"]) + info["lost_samples"] / info["samples"]
    assert rows[name][column] / info["total"] == pytest.approx(share, abs=allowed)


def test_a_run_with_all_that_starts_later(start, attach, build):
    program = start("work", "wait", "work", "thread", "child", "kernel", "doze")
    stolen = -stolen_so_far()
    seconds = finish(attach(program, options=["--rate", "1000"]), program)
    stolen += stolen_so_far()
    info, rows = sonde_json("info", "p"), functions("p")
    assert (len(info["rows"]), info["threads"], info["finished"]) == (2, 3, True)
    assert info["total"] == pytest.approx(seconds + 0.1, abs=3 * TICK + stolen)
    assert info["complete_stacks"] >= 0.99 * info["samples"]
    for name, expected in {"longer": 0.2, "shorter": 0.1, "in_thread": 0.1}.items():
        assert_seconds(info, rows, name, expected)
    assert_seconds(info, rows, "fork_child", 0.1)
    assert_seconds(info, rows, "[kernel]" if PARANOIA == 2 else "read_zeros", 0.2)
    assert "late" in sonde("report", "p", "--by", "thread").stdout
    assert "sampled but not counted" in sonde("info", "p").stdout
    if MAY_READ_MEMORY:
        assert functions("p", "--metric", "wall", "--focus", "main")["doze"]["inclusive"] > 0


@pytest.mark.skipif(not ORDINARY and PARANOIA > 1, reason="only root may sample the kernel here")
def test_kernel_time_has_callers_where_that_is_allowed(start, attach):
    program = start("wait", "work", "kernel")
    finish(attach(program, prefix=[]), program)
    assert_seconds(sonde_json("info", "p"), functions("p"), "read_zeros", 0.2)


def test_libraries_at_one_address_and_an_exec(start, attach, build):
    flags = ["-shared", "-fPIC", FIXED_ADDRESS]
    first, second = (build("plugin.c", *flags, f"-DNAME={name}") for name in ("one", "other"))
    static = build("stages.c", "-static", "-DSTATIC", name="static")
    program = start("wait", "plugin", first, "plugin", second, "exec", static, "thread")
    finish(attach(program), program)
    info, rows = sonde_json("info", "p"), functions("p")
    for name, expected in {"one": 0.05, "other": 0.05, "in_thread": 0.1}.items():
        assert_seconds(info, rows, name, expected)
    assert (
        rows["in_thread"]["module"] == "static" and len({row["pid"] for row in info["rows"]}) == 1
    )
    assert "by exec" not in sonde("info", "p").stdout


def test_a_stack_deeper_than_the_copy_says_where_it_was_cut(start, attach):
    program = start("wait", "deep")
    finish(attach(program), program)
    rows = functions("p", "--focus", "[stack cut]")
    assert rows["hold_array"]["inclusive"] >= functions("p")["below_array"]["inclusive"] > 0
    assert "main" not in rows and "[stack cut]" in sonde("info", "p").stdout


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "--duration"])
def test_the_program_outlives_the_recording(start, attach, how):
    program = start("wait", "doze")
    recorder = attach(program, options=[how, "0.3"] if how == "--duration" else [])
    if how != "--duration":
        wait_until(lambda: any(file.stat().st_size for file in Path("p").glob("*.process")))
        recorder.send_signal(how)
    assert recorder.wait(120) == (-how if how == signal.SIGKILL else 0)
    assert sonde_json("info", "p")["finished"] == (how != signal.SIGKILL)
    assert "TracerPid:\t0\n" in Path(f"/proc/{program.pid}/status").read_text()
    program.communicate("\n")
    assert program.returncode == 0


def test_samples_that_a_stopped_sonde_loses_are_not_taken_for_the_kernel(start, attach):
    program = start("wait", "work", "wait", "thread")
    recorder = attach(program, options=["--rate", "1000"])
    recorder.send_signal(signal.SIGSTOP)
    stolen = -stolen_so_far()
    print(file=program.stdin, flush=True)
    assert program.stdout.readline() == "ready\n"
    recorder.send_signal(signal.SIGCONT)
    seconds = finish(recorder, program)
    stolen += stolen_so_far()
    info, rows = sonde_json("info", "p"), functions("p")
    # The ring keeps 32 samples of the 0.3 s. Points that a busy host skips count as the kernel's.
    kernel = rows.get("[kernel]", {"self": 0})["self"]
    assert kernel < 0.1 + stolen
    assert min(info["lost_samples"] / 1000, rows["[not sampled]"]["self"]) > 0.2 - kernel
    assert info["total"] == pytest.approx(seconds, abs=3 * TICK + stolen)


def go_on_unseen(recorder, program):
    """Takes the program to its next wait while sonde is stopped."""
    recorder.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, recorder.pid, os.WSTOPPED)
    print(file=program.stdin, flush=True)
    assert program.stdout.readline() == "ready\n"
    recorder.send_signal(signal.SIGCONT)


def test_children_that_came_and_went_unseen_are_in_the_total(start, attach):
    program = start("child", "wait", "brief", "wait", "child", "tell", "wait")
    stolen = -stolen_so_far()
    recorder = attach(program)
    go_on_unseen(recorder, program)
    print(file=program.stdin, flush=True)
    children = float(program.stdout.readline())
    assert program.stdout.readline() == "ready\n"
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(120) == 0
    stolen += stolen_so_far()
    own = float(program.communicate("\n")[0])
    # The kernel's account is rounded down to ticks, in two parts.
    total = sonde_json("info", "p")["total"]
    assert total == pytest.approx(own + children, abs=3 * TICK + stolen) and children > 0.3
    report = sonde("report", "p", "--by", "process").stdout
    assert "[unseen children]" in report and "may lack" not in report

    sonde("merge", "-o", "twice", "p", "p")
    change = sonde_json("diff", "p", "twice")
    assert change["total_after"] == pytest.approx(2 * total) == 2 * change["total_before"]


def test_unseen_children_of_a_parent_that_is_gone_too_are_warned_of(start, attach):
    program = start("wait", "child")
    recorder = attach(program)
    recorder.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, recorder.pid, os.WSTOPPED)
    program.communicate("\n")
    recorder.send_signal(signal.SIGCONT)
    assert recorder.wait(120) == 0
    assert any("may lack the last child" in text for text in sonde_json("info", "p")["warnings"])


def test_unseen_children_that_the_kernel_forgets_are_warned_of(start, attach):
    script = (
        "import os, signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); input('ready\\n');"
        "os.system(':'); input('ready\\n'); os._exit(0)"
    )
    program = start("-Suc", script, program=sys.executable)
    recorder = attach(program)
    go_on_unseen(recorder, program)
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(120) == 0
    assert any("ignores SIGCHLD" in warning for warning in sonde_json("info", "p")["warnings"])


@pytest.mark.parametrize("limit", ["--memlock=2000000", "--nofile=64"])
def test_idle_threads_give_way_to_a_busy_one(start, attach, limit):
    program = start("idlers", "wait", "thread")
    finish(attach(program, prefix=[*ORDINARY, "prlimit", limit]), program)
    info, rows = sonde_json("info", "p"), functions("p")
    assert info["threads"] == 202 and "in_thread" in rows


def test_a_process_whose_first_thread_has_ended(start, attach):
    program = start("leave")
    wait_until(lambda: ") Z " in Path(f"/proc/{program.pid}/stat").read_text())
    finish(attach(program), program)
    assert functions("p")["in_thread"]["module"] == "stages"


def test_a_program_that_was_rebuilt(start, attach, build):
    shutil.copy(build("stages.c"), "a model")
    program = start("wait", "thread", program="./a model")
    os.unlink("a model")
    shutil.copy(need("true"), "a model")
    finish(attach(program), program)
    row = functions("p")["in_thread"]
    assert row["module"] == "a model" and row["file"].endswith(("stages.c", "work.h"))
    assert "run_thread" in functions("p")


@pytest.mark.skipif(not MAY_READ_MEMORY, reason="kernel.yama.ptrace_scope is above 0")
def test_stacks_go_through_a_library_that_was_rebuilt(start, attach, build):
    library = Path("plugin.so")
    shutil.copy(build("plugin.c", "-shared", "-fPIC", "-DNAME=one"), library)
    program = start("wait", "plugin", "./plugin.so", env={"LD_PRELOAD": "./plugin.so"})
    library.unlink()
    shutil.copy(build("plugin.c", "-shared", "-fPIC", "-DNAME=other"), library)
    finish(attach(program), program)
    info, rows = sonde_json("info", "p"), functions("p")
    assert info["complete_stacks"] == info["samples"] and "other" not in rows
    assert any(row["module"] == "plugin.so" for row in rows.values())


def test_a_program_in_another_mount_namespace(start, attach, build):
    unshare = [need("unshare"), "--user", "--map-root-user", "--mount"]
    if run(*unshare, "true", check=False).returncode != 0:
        pytest.skip("user namespaces are not allowed here")
    Path("inside").mkdir()
    script = 'mount -t tmpfs none inside && cp "$0" inside/model && exec inside/model "$@"'
    program = start("wait", "thread", prefix=[*unshare, "sh", "-c", script])
    finish(attach(program), program)
    assert functions("p")["run_thread"]["module"] == "model"


@pytest.mark.parametrize("linking", ["-static", "-pie"])
def test_spinning_workers_do_not_count_as_computing(start, attach, build, linking):
    program = start(program=build("team.c", "-fopenmp", linking), env={"OMP_WAIT_POLICY": "active"})
    finish(attach(program), program)
    assert "OpenMP waiting" in sonde("info", "p").stdout
    assert "sampled but not counted" in sonde("openmp", "p").stdout


def test_ranks_keep_their_numbers(start, attach):
    job = {"OMPI_COMM_WORLD_SIZE": "4", "PMIX_NAMESPACE": "job"}
    ranks = [start("wait", env={**job, "OMPI_COMM_WORLD_RANK": rank}) for rank in "32"]
    finish(attach(*ranks), *ranks)
    assert ranks_by_job("p") == [(1, 2), (1, 3)]


def test_the_profiles_of_several_hosts_make_one_job(start):
    for rank in "012":
        job = {"OMPI_COMM_WORLD_SIZE": "3", "PMIX_NAMESPACE": "job", "OMPI_COMM_WORLD_RANK": rank}
        sonde("record", "-q", "-o", rank, "--duration", "0.05", "--pid", start("wait", env=job).pid)

    def missing(*profiles):
        warnings = sonde_json("info", *profiles)["warnings"]
        return [text.split(" missing")[0] for text in warnings if " missing" in text]

    assert missing("0", "1", "2") == []
    assert missing("0", "2") == ["Rank 1 of 3 is"]
    assert missing("0") == missing("0", "1", "2", "0") == ["Ranks 1-2 of 3 are"]
    assert "sonde report" in sonde("mpi", "0").stdout


def test_a_job_by_its_launcher(spawn, attach, build):
    program = build("reduce.c", compiler="mpicc.mpich")
    job = spawn(*ORDINARY, *mpirun("mpich", 2), program, env=SETTINGS)
    assert [job.stdout.readline(), job.stdout.readline()] == ["ready\n"] * 2
    recorder = attach(job)
    Path("go").touch()
    assert job.wait(120) == recorder.wait(120) == 0
    assert ranks_by_job("p") == [(1, 0), (1, 1)]
    waiting = functions("p", "--rank", "0")
    assert "compute" in functions("p", "--rank", "1") and "compute" not in waiting
    assert waiting["MPI_Allreduce"]["self"] == waiting["MPI_Allreduce"]["inclusive"] > 0


def refusal(*arguments, prefix=ORDINARY):
    result = run(*prefix, SONDE, "record", "-o", "p", *arguments, check=False)
    assert result.returncode == 125 and not Path("p").exists()
    return result.stderr


@pytest.mark.parametrize(
    "option",
    ["--memory", "--io", "--locks", "--exact", "--cache", "--phase-at=f", "--event=page-faults"],
)
def test_options_that_work_inside_are_refused_by_name(option):
    assert f"{option.split('=')[0]} works inside" in refusal("--pid", "1", option)


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["--pid", "model"], "not 'model'"),
        (["--pid", ""], "no process id"),
        (["--pid", "0"], "not '0'"),
        (["--pid", "2147483647"], "no process 2147483647"),
        (["--pid", "1", "./model"], "one of the two"),
    ],
)
def test_wrong_ids(arguments, words):
    assert words in refusal(*arguments)


def test_what_forbids_attaching_is_named(start, build):
    closed = start("undumpable", "wait")
    assert "not dumpable" in refusal("--pid", closed.pid)
    for calls in ("perf_event_open", "perf_event_open,kill"):
        assert "seccomp" in refusal("--pid", closed.pid, prefix=[build(DENY), calls])
    if ORDINARY:
        other = start("-c", "echo ready; read x", program="sh", prefix=["setpriv", "--reuid=65534"])
        assert "another user (65534)" in refusal("--pid", other.pid)
