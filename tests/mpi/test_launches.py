"""However a job is started, it gives one profile and one summary, and mixes with no other."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import SONDE, functions, need, sonde, sonde_json
from mpi_harness import (
    IMPLEMENTATIONS,
    SESSIONS,
    mpirun,
    ranks_by_job,
    record_job,
    run_job,
    script,
    slurm_task,
)


def profiles():
    return sorted(path.name for path in Path().glob("*.sonde"))


def commands_by_rank(profile):
    rows = sonde_json("info", profile)["rows"]
    return sorted((row["rank"], row["command"]) for row in rows if row["rank"] is not None)


def warnings(profile):
    return " ".join(sonde_json("report", profile)["warnings"])


def run_together(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(lambda job: job(), jobs))


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
@pytest.mark.parametrize("engine", [[], ["--exact"]], ids=["sampled", "exact"])
@pytest.mark.parametrize("is_outside", [True, False], ids=["sonde mpirun", "mpirun sonde"])
def test_both_orders(implementation, engine, is_outside):
    launcher, recorder = mpirun(implementation, 3), [SONDE, "record", *engine]
    command = recorder + launcher if is_outside else launcher + recorder
    result = run_job(*command, "echo", "a  b")
    assert result.stdout == "a  b\n" * 3
    assert profiles() == ["mpi.1.sonde"]
    assert "sonde mpi" not in result.stderr, "these ranks never call MPI"
    assert result.stderr.count("Profile: mpi.1.sonde") == 1

    info = sonde_json("info")
    assert (info["ranks"], info["finished"]) == (3, True)
    assert info["engine"] == ("exact" if engine else "sampled")
    assert sorted(row["rank"] for row in info["rows"]) == [0, 1, 2]
    names = os.listdir("mpi.1.sonde")
    assert sum(name.startswith("symbols") for name in names) <= 1
    assert not [name for name in names if name.startswith(".")]


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
@pytest.mark.parametrize("engine", [[], ["--exact"]], ids=["sampled", "exact"])
def test_two_jobs_at_once_in_one_folder(implementation, engine):
    def job(word):
        script = 'sleep 0.$((${PMI_RANK:-$OMPI_COMM_WORLD_RANK} * 3)); "$@"'
        command = ["sh", "-c", script, "-", SONDE, "record", *engine, "echo", word]
        sessions = {"OMPI_MCA_orte_tmpdir_base": f"{SESSIONS}/{word}"}
        return lambda: run_job(*mpirun(implementation, 2), *command, env=sessions)

    run_together(job("one"), job("two"))
    assert sorted(commands_by_rank(profile) for profile in profiles()) == [
        [(0, "echo one"), (1, "echo one")],
        [(0, "echo two"), (1, "echo two")],
    ]


def test_two_runs_in_one_job_and_different_programs():
    script = '"$0" record -q true; "$0" record -q echo'
    run_job(*mpirun("mpich", 2), "sh", "-c", script, SONDE)
    run_job(*mpirun("mpich", 1), SONDE, "record", "true", ":", "-np", 1, SONDE, "record", "echo")
    assert [commands_by_rank(profile) for profile in profiles()] == [
        [(0, "true"), (1, "true")],
        [(0, "echo"), (1, "echo")],
        [(0, "true"), (1, "echo")],
    ]


def test_an_earlier_profile_is_left_alone():
    record_job("p", "mpich", 2, "true")
    before = sorted(os.listdir("p"))
    result = record_job("p", "mpich", 2, "echo", "ran", check=False)
    assert (result.returncode, result.stdout) == (125, "")
    assert "already exists" in result.stderr
    assert sorted(os.listdir("p")) == before


@pytest.mark.parametrize("engine", [[], ["--exact"]], ids=["sampled", "exact"])
def test_launcher_in_a_script_is_no_rank(engine):
    launcher = " ".join(str(word) for word in mpirun("mpich", 2))
    script("job.sh", f"{launcher} echo inside", "echo after")
    run_job(SONDE, "record", *engine, "-o", "p", "./job.sh")
    assert commands_by_rank("p") == [(0, "echo inside"), (1, "echo inside")]
    modules = {row["module"] for row in sonde_json("report", "p", "--by", "module")["rows"]}
    assert not {"mpiexec.hydra", "hydra_pmi_proxy"} & modules


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
@pytest.mark.parametrize("engine", [[], ["--exact"]], ids=["sampled", "exact"])
def test_jobs_in_one_script_stay_apart(build, implementation, engine):
    shutil.copy(build("uneven.c", compiler=f"mpicc.{implementation}"), "solver")
    one, two = (" ".join(map(str, mpirun(implementation, ranks))) for ranks in (1, 2))
    script("job.sh", f"{one} ./solver", f"{two} ./solver", f"{two} true")
    result = run_job(SONDE, "record", *engine, "-o", "p", "./job.sh")
    assert "3 jobs" in result.stderr and "job 2 (solver)" in warnings("p")
    assert "Rank" not in warnings("p")
    assert ranks_by_job("p") == [(1, 0), (2, 0), (2, 1), (3, 0), (3, 1)]
    assert not [name for name in os.listdir("p") if name.startswith(".")]

    def barriers(profile, *options):
        rows = sonde_json("mpi", profile, *options)["rows"]
        return sum(row["calls"] for row in rows if row["call"] == "MPI_Barrier")

    # Each rank passes four barriers.
    assert [barriers("p"), barriers("p", "--job", 1), barriers("p", "--job", 2)] == [8, 4, 8]
    whole, *jobs = (
        functions("p", *options)["compute"]["self"] for options in ([], ["--job=1"], ["--job=2"])
    )
    assert whole == pytest.approx(sum(jobs))
    first = sonde_json("info", "p", "--job", 1)
    assert first["elapsed"] == pytest.approx(max(row["elapsed"] for row in first["rows"]))
    assert "no job 4" in sonde("report", "p", "--job", 4, check=False).stderr
    sonde("merge", "p", "p", "-o", "twice")
    assert barriers("twice", "--job", 1) == 8


def test_spawned_processes_are_a_job_of_their_own(build):
    """Debian's MPICH cannot spawn."""
    program = build("spawner.c", compiler="mpicc.openmpi")
    network = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    run_job(SONDE, "record", "-o", "p", *mpirun("openmpi", 1), program, env=network)
    assert ranks_by_job("p") == [(1, 0), (2, 0), (2, 1)]


def test_an_mpi_program_without_a_launcher_is_a_job_of_its_own(build):
    program = build("uneven.c", compiler="mpicc.mpich")
    script("job.sh", program, f"{need('mpirun.mpich')} -np 2 {program}")
    run_job(SONDE, "record", "-o", "p", "./job.sh")
    assert ranks_by_job("p") == [(1, 0), (1, 1), (2, 0)]


@pytest.mark.parametrize("option", ["-genvnone", "-envnone", "-genvlist PATH", "-pmi-port"])
def test_options_of_hydra(option):
    run_job(SONDE, "record", "-o", "p", *mpirun("mpich", 2), *option.split(), "/bin/true")
    assert ranks_by_job("p") == [(1, 0), (1, 1)]


def test_static_ranks(build):
    program = build("plain.c", "-static")
    run_job(SONDE, "record", "--exact", "-o", "p", *mpirun("mpich", 2), program)
    assert functions("p")["main"]["calls"] == 2
    run_job(SONDE, "record", "-o", "sampled", *mpirun("mpich", 2), program)
    assert ranks_by_job("sampled") == [(1, 0), (1, 1)]
    result = run_job(SONDE, "record", "--io", "-o", "q", *mpirun("mpich", 2), program, check=False)
    assert (result.returncode, result.stdout) == (125, "")
    assert "statically linked" in result.stderr and not Path("q").exists()


def test_a_ranks_helpers_may_die():
    record_job("p", "mpich", 2, "sh", "-c", "yes | head -1")
    assert sonde_json("info", "p")["finished"]
    assert "Rank" not in warnings("p")


def test_launcher_whose_ranks_are_out_of_reach():
    shutil.copy(shutil.which("true"), "srun")
    sonde("record", "-o", "p", "sh", "-c", "./srun; true")
    assert "none of its ranks was recorded" in warnings("p")
    result = sonde("record", "-o", "q", "./srun")
    assert "no rank was recorded" in result.stderr and not Path("q").exists()


def test_launcher_of_the_wrong_mpi(build):
    record_job("p", "openmpi", 2, build("newer.c", "-pthread", compiler="mpicc.mpich"))
    assert "launcher of the MPI that built it" in warnings("p")


def test_slurm_steps():
    def task(rank, step):
        return lambda: sonde("record", "echo", step, env=slurm_task(rank, 4, step))

    results = run_together(*(task(rank, step) for rank in range(4) for step in (0, 1)))
    assert sum(result.stderr.count("Profile:") for result in results) == 2
    assert sorted(commands_by_rank(profile) for profile in profiles()) == [
        [(rank, f"echo {step}") for rank in range(4)] for step in (0, 1)
    ]


def test_srun_starts_tasks_that_are_not_its_children():
    """Like slurmstepd, a process that sonde never saw starts them with srun's environment."""
    os.mkfifo("request")
    os.mkfifo("reply")
    script("srun", "env -0 >request", 'exit "$(cat reply)"')

    def daemon():
        exported = dict(pair.split("=", 1) for pair in Path("request").read_text().split("\0")[:-1])
        for rank in range(2):
            run_job("/bin/echo", env={**exported, **slurm_task(rank, 2)})
        Path("reply").write_text("7")

    _, result = run_together(daemon, lambda: sonde("record", "--exact", "./srun", check=False))
    assert (result.returncode, result.stderr.count("Profile:")) == (7, 1)
    assert commands_by_rank("mpi.1.sonde") == [(0, "/bin/echo"), (1, "/bin/echo")]


def test_a_batch_script_is_no_rank():
    sonde("record", "true", env={"SLURM_JOB_ID": 77, "SLURM_PROCID": 0, "SLURM_NTASKS": 64})
    assert profiles() == ["true.1.sonde"]
    assert commands_by_rank("true.1.sonde") == []


def test_missing_ranks_are_named():
    def task(rank):
        return lambda: sonde("record", "-o", "p", "true", env=slurm_task(rank, 8))

    results = run_together(task(0), task(4))
    assert sum(result.stderr.count("Profile:") for result in results) == 1
    assert "Ranks 1-3, 5-7 of 8 are missing" in warnings("p")


@pytest.mark.parametrize(
    ("implementation", "way", "named"),
    [("openmpi", "kill", "Rank 1 of 2 was killed by signal 9"), ("mpich", "abort", "of 2")],
)
def test_a_dead_rank_is_named_and_the_rest_reported(build, implementation, way, named):
    program = build("uneven.c", compiler=f"mpicc.{implementation}")
    command = [*mpirun(implementation, 2), program, way]
    result = run_job(SONDE, "record", "-o", "p", *command, check=False)
    assert result.returncode == {"kill": 128 + 9, "abort": 9}[way]
    assert result.stderr.count("Profile:") == 1
    assert named in warnings("p") and "cut short" in warnings("p")
    assert not sonde_json("info", "p")["finished"]
    assert functions("p", "--rank", "1")["compute"]["self"] > 0
    calls = {row["call"]: row["calls"] for row in sonde_json("mpi", "p", "--rank", "1")["rows"]}
    assert calls.get("MPI_Abort") == (1 if way == "abort" else None)


def test_exact_profile_sets_mpi_apart(build):
    program = build("uneven.c", compiler="mpicc.openmpi")
    result = record_job("p", "openmpi", 2, "--exact", program)
    assert "inside MPI calls" in " ".join(result.stderr.split())

    mpi = sonde_json("mpi", "p")
    (barrier,) = [row for row in mpi["rows"] if row["call"] == "MPI_Barrier"]
    assert (barrier["calls"], barrier["time"], barrier["bytes_sent"]) == (8, None, None)
    report = sonde_json("report", "p")
    assert report["in_mpi"] == sum(row["inclusive"] for row in mpi["rows"])
    # All else that the program does is to start, which takes a few million instructions.
    computing = functions("p")["compute"]["self"]
    assert report["total"] - report["in_mpi"] == pytest.approx(computing, rel=0.1)
    assert mpi["load_balance"] == pytest.approx(0.75, abs=0.02)
