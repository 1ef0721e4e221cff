"""Flags, where they come from, file names, messages and child processes."""

import os
import re
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, SONDE, need, run, sonde
from mpi_harness import IMPLEMENTATIONS, mpirun, run_job
from valgrind.dumps import PLAIN, ours, read_parts

CALLGRIND = "--tool=callgrind"


@pytest.fixture(scope="module")
def phases(build):
    return build("phases.c", *PLAIN)


def outputs():
    return sorted(Path().glob("callgrind.out.*"))


@pytest.mark.parametrize("tool", ["callgrind", "cachegrind"])
def test_every_flag_of_valgrind_is_known_and_documented(tool):
    text = run(need("valgrind"), f"--tool={tool}", "--help").stdout.replace("<n>=", "N=")
    names = set(re.findall(r"^ {4}(?:-\w )?(--[\w-]+)", text, re.M)) - {"--tool"}
    page = (ROOT / "docs" / "reference" / "valgrind.md").read_text()
    assert len(names) > 60
    for name in names:
        assert re.search(rf"`{name}[`=]", page), name
        flag = name.replace("sN", "s2")
        assert "has no flag" not in sonde(f"--tool={tool}", flag, check=False).stderr


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--cacheuse=yes", "--cacheuse=yes is not supported"),
        ("--simulate-wb=yes", "--simulate-wb=yes is not supported"),
        ("--simulate-hwpref=yes", "--simulate-hwpref=yes is not supported"),
        ("--vgdb-error=0", "no gdbserver"),
        ("--tool=memcheck", "callgrind and cachegrind only"),
        ("--dump-inst=yes", "Did you mean --dump-instr?"),
        ("--cachegrind-out-file=x", "has no flag --cachegrind-out-file"),
        ("--dump-instr=maybe", "Write it as --dump-instr=no|yes"),
        ("--dump-instr=no\n", "Write it as --dump-instr=no|yes"),
        ("--dump-instr", "Write it as --dump-instr=no|yes"),
        ("--dump-every-bb=-1", "--dump-every-bb=N"),
        ("--separate-callers=1001", "go up to 1000"),
        ("--callgrind-out-file=%q{NO_SUCH_VARIABLE}", "NO_SUCH_VARIABLE is not set"),
        ("--callgrind-out-file=a%x", "%x means nothing"),
        ("--callgrind-out-file=a%", "% means nothing"),
        ("--callgrind-out-file=~/a", "$HOME"),
        ("--callgrind-out-file=missing/a", "No such file or directory"),
        ("--log-file=missing/a", "No such file or directory"),
        ("--log-fd=77", "is not open"),
    ],
)
def test_refusals_come_before_the_program_runs(flag, message, tmp_path):
    result = sonde(CALLGRIND, flag, "touch", "ran", check=False, env={"TMPDIR": tmp_path})
    assert result.returncode == 125
    assert message in result.stderr
    assert os.listdir() == []


def test_a_missing_program():
    assert sonde(CALLGRIND, "no-such-program", check=False).returncode == 127
    assert sonde(CALLGRIND, check=False).returncode == 125


def test_flags_that_change_nothing(phases):
    flags = "--fair-sched=try --max-threads=2 --smc-check=all --memcheck:leak-check=full -s"
    flags += " --vgdb-stop-at=valgrindabexit --"
    assert ours(*flags.split(), phases).part().own() == ours(phases).part().own()


def test_later_sources_of_flags_win(phases):
    Path("home").mkdir()
    Path("home/.valgrindrc").write_text("--collect-bus=yes --callgrind-out-file=home.out\n")
    environment = {"HOME": Path("home").resolve(), "VALGRIND_OPTS": f" {CALLGRIND}  -q"}
    assert sonde(phases, env=environment).stderr == ""
    assert read_parts("home.out")[0].header["events"] == "Ir Ge"

    Path(".valgrindrc").write_bytes(b"\xef\xbb\xbf--callgrind:dump-instr=yes\r\n\r\n-v\r\n")
    environment["VALGRIND_OPTS"] = "--dump-instr=no --collect-bus=no"
    sonde("--callgrind-out-file=typed.out", CALLGRIND, phases, env=environment)
    header = read_parts("typed.out")[0].header
    assert (header["events"], header["positions"]) == ("Ir", "instr line")

    environment["VALGRIND_OPTS"] = "--nonsense"
    assert "in VALGRIND_OPTS" in sonde(CALLGRIND, phases, env=environment, check=False).stderr
    sonde(CALLGRIND, "--command-line-only=yes", phases, env=environment)


@pytest.mark.parametrize("driver", ["sonde", "valgrind"])
def test_quotes_in_a_file_of_flags(driver):
    Path(".valgrindrc").write_text("""--callgrind-out-file="ré su"'m é'\r\n'--log-file=a b'\r\n""")
    run(SONDE if driver == "sonde" else need(driver), CALLGRIND, "true")
    assert sorted(os.listdir()) == [".valgrindrc", "a b", "ré sum é"]


def test_a_lone_apostrophe_is_a_letter():
    Path(".valgrindrc").write_text("--callgrind-out-file=o'clock\n--log-file=it's\n")
    sonde(CALLGRIND, "true")
    assert sorted(os.listdir()) == [".valgrindrc", "it's", "o'clock"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [("-q\r\n".encode("utf-16"), "Save it as UTF-8"), (b"-s\n" * 400_000, "larger than 1 MB")],
    ids=["utf-16", "large"],
)
def test_an_unreadable_file_of_flags_stops_the_run(contents, message):
    Path(".valgrindrc").write_bytes(contents)
    result = sonde(CALLGRIND, "touch", "ran", check=False)
    assert result.returncode == 125
    assert message in result.stderr
    assert os.listdir() == [".valgrindrc"]


def test_the_program_is_the_command(phases, tmp_path):
    """It has the command's pid and status, and no child that it did not make."""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [SONDE, CALLGRIND, phases, "pid"], stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        assert process.stdout.readline() == f"{process.pid} -1\n"
        assert process.wait() == 7
        assert os.listdir() == [f"callgrind.out.{process.pid}"]
        assert read_parts(outputs()[0])[0].header["pid"] == str(process.pid)


def test_names_and_the_starting_folder():
    name = "ré sumé.%q{RANK}.%n.%%"
    mine = ours("sh", "-c", "cd /", out=name, env={"RANK": "007"})
    assert mine.files == ["ré sumé.007.1.%"]
    assert mine.part(mine.files[0]).cost() > 0


def test_death_by_a_signal(phases):
    mine = ours(phases, "abort", check=False)
    assert mine.result.returncode == -signal.SIGABRT
    assert mine.part().calls["main", "work", "calls"] == 1
    assert "default action of signal 6" in mine.log


def test_log_file_per_process(phases):
    mine = ours("--log-file=log.%p", "--time-stamp=yes", phases, "fork", out=None)
    assert mine.log == ""
    logs = [name for name in mine.files if name.startswith("log.")]
    assert len(logs) == 2
    for name in logs:
        pid = name.split(".")[1]
        total = mine.part(f"callgrind.out.{pid}").cost()
        line = rf"^==00:00:\d\d:\d\d\.\d{{3}} {pid}== I   refs: +{total:,}$"
        assert re.search(line, (mine.folder / name).read_text(), re.M)


def test_log_descriptor_and_socket(phases):
    assert "Collected" in ours("--log-fd=1", phases).result.stdout
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert ours(f"--log-socket=127.0.0.1:{server.getsockname()[1]}", phases).log == ""
        with server.accept()[0] as link, link.makefile() as lines:
            assert "Collected" in lines.read()


@pytest.mark.parametrize("flag", ["--separate-recs=1", "--separate-callers=1"])
@pytest.mark.parametrize("mode", ["fork", "daemon"])
def test_a_fork_has_its_own_work_only(phases, mode, flag):
    mine = ours("--child-silent-after-fork=yes", flag, phases, mode, out=None)
    parent, child = sorted(map(mine.part, mine.files), key=lambda part: -part.cost())
    suffix = "'main" if "callers" in flag else ""
    assert parent.cost("work" + suffix) > 0 == child.cost("work" + suffix)
    assert child.cost("leaf" + suffix) > 1000
    assert mine.log.count("Collected") == 1


def test_exec_is_followed_only_on_request(phases):
    mine = ours(phases, "exec", phases, "pid", check=False)
    assert mine.result.returncode == 7
    assert (mine.folder / "out").read_text() == ""
    assert "--trace-children=yes" in mine.log
    command = ours("--trace-children=yes", phases, "exec", phases).part().header["cmd"]
    assert shlex.split(command) == [str(phases)]
    assert ours(phases, "exec", "/no/such/program").part().calls["main", "execv", "calls"] == 1


@pytest.mark.parametrize(
    ("flags", "ranks"),
    [
        ([], ["shell"]),
        (["--trace-children=yes"], ["0", "1", "shell"]),
        (["--trace-children=yes", "--trace-children-skip=x,*/ph?ses"], ["shell"]),
        (["--trace-children=yes", "--trace-children-skip-by-arg=tw*"], ["0", "shell"]),
    ],
)
def test_children_of_a_script(phases, flags, ranks):
    program = shlex.quote(str(phases))
    script = f"RANK=0 {program} one; RANK=1 {program} two; true"
    mine = ours(*flags, "sh", "-c", script, out="%q{RANK}", env={"RANK": "shell"})
    assert mine.files == ranks
    assert all(mine.part(name).cost() > 0 for name in mine.files)


def test_main_stack_size():
    script = (
        f"ulimit -S -s 1000; exec \"$0\" {CALLGRIND} --main-stacksize=2048000 sh -c 'ulimit -s'"
    )
    assert run("sh", "-c", script, SONDE).stdout == "2000\n"


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_each_rank_writes_a_file(build, implementation):
    program = build("ranks.c", "-O0", compiler=f"mpicc.{implementation}")
    log = run_job(*mpirun(implementation, 2), SONDE, CALLGRIND, program).stderr
    parts = [read_parts(path)[0] for path in outputs()]
    steps = {part.header["Rank"]: part.calls["main", "step", "calls"] for part in parts}
    assert steps == {"0": 10, "1": 20}
    assert len(parts) == log.count("Collected") == 2


def test_equal_pids_overwrite_nothing():
    container = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if run(*container, "true", check=False).returncode != 0:
        pytest.skip("this machine lets no user make a namespace of their own")
    for word in "abc":
        run(*container, SONDE, CALLGRIND, "--log-file=%p.log", "echo", word)
    host = os.uname().nodename
    for word, name in zip("abc", ["1", f"1.{host}", f"1.{host}_2"], strict=True):
        assert f"echo {word}\n" in Path(f"callgrind.out.{name}").read_text()
        assert f"echo {word}\n" in Path(f"{name}.log").read_text()


def test_no_room_for_scratch_files():
    script = f'ulimit -f 1; exec "$0" {CALLGRIND} echo ran'
    result = run("sh", "-c", script, SONDE)
    assert result.stdout == "ran\n"
    assert "File too large. The profile lacks its end." in result.stderr


@pytest.mark.parametrize("tool", ["callgrind", "cachegrind"])
def test_a_full_disk_is_reported_and_the_totals_stay(phases, tool):
    def instructions(path):
        log = sonde(f"--tool={tool}", f"--{tool}-out-file={path}", phases).stderr
        return log, int(re.search(r"I   refs: +([\d,]+)", log)[1].replace(",", ""))

    log, total = instructions("/dev/full")
    assert "cannot write to /dev/full: No space left on device" in log
    assert f"--{tool}-out-file" in log
    # The dynamic linker's work varies by a few instructions from one launch to another.
    assert total == pytest.approx(instructions("roomy.out")[1], rel=0.01)
    assert total > 0


def test_a_folder_that_goes_away_is_reported_and_the_totals_stay():
    Path("gone").mkdir()
    log = sonde(CALLGRIND, "--callgrind-out-file=gone/out", "rm", "-r", "gone").stderr
    assert "gone/out: No such file or directory" in log
    assert int(re.search(r"Collected : (\d+)", log)[1]) > 0
