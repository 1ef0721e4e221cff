"""Real Slurm, Intel MPI, MVAPICH and Open MPI 5. scripts/stress runs these."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import ROOT, SONDE, functions, need, run, sonde_json
from mpi_harness import ranks_by_job, run_job, script

PROGRAMS = Path(__file__).parent / "programs"
TWO_RANKS = [(1, 0), (1, 1)]
ENGINES = pytest.mark.parametrize("engine", ["-q", "--exact"], ids=["sampled", "exact"])


def in_slurm(*lines):
    """Runs the lines in an allocation of both nodes, with sonde in PATH."""
    need("slurmctld")
    if os.geteuid() != 0:
        pytest.skip("slurmd needs root")
    job = script("job", "set -e", *lines)
    search = f"{SONDE.parent}:{os.environ['PATH']}"
    return run_job(
        PROGRAMS / "slurm.sh",
        "salloc",
        "-Q",
        "-N2",
        "--ntasks-per-node=2",
        job,
        env={"PATH": search},
    )


def barriers(profile):
    rows = sonde_json("mpi", profile)["rows"]
    return sum(row["calls"] for row in rows if row["call"] == "MPI_Barrier")


def installed(package):
    prefix = ROOT / ".tools" / "mpi" / package
    if not prefix.exists():
        pytest.skip(f"{package} is not installed; scripts/setup stress installs it")
    return prefix.resolve()


@ENGINES
def test_slurm_in_every_order(engine):
    lines = {
        f"{order}-{plugin}": line.format(
            srun=f"srun -N1 -n2 --mpi={plugin}", name=f"{order}-{plugin}"
        )
        for plugin in ("none", "pmi2", "pmix", "cray_shasta")
        for order, line in [
            ("before", f"sonde record {engine} -o {{name}} {{srun}} true"),
            ("after", f"{{srun}} sonde record {engine} -o {{name}} true"),
        ]
    }
    script("steps", "srun -n2 true", "srun -n2 true")
    in_slurm(*lines.values(), f"sonde record {engine} -o script ./steps")
    assert {name: ranks_by_job(name) for name in lines} == dict.fromkeys(lines, TWO_RANKS)
    assert ranks_by_job("script") == [*TWO_RANKS, (2, 0), (2, 1)]


@pytest.mark.parametrize("outer", ["", "./wrapper"], ids=["direct", "in a script"])
def test_slurm_exports_what_it_did_without_sonde(outer):
    script("wrapper", '"$@"', "exit")
    ways = [
        ("SLURM_EXPORT_ENV=NONE", "", ""),
        ("SLURM_EXPORT_ENV=ALL SRUN_EXPORT_ENV=ONE", "", "1"),
        ("SLURM_EXPORT_ENV=NONE", "--export=ALL", "12"),
        ("", "-J test --export NONE", ""),
        ("", "--task-prolog /bin/true --export=TWO,ONE=3", "32"),
    ]
    result = in_slurm(
        "export ONE=1 TWO=2",
        *(
            f"{variables} sonde record -q -o p{index} {outer} srun -n2 {options} "
            "/bin/sh -c 'echo $ONE$TWO $0' --export=own"
            for index, (variables, options, _) in enumerate(ways)
        ),
    )
    expected = [f"{seen} --export=own".strip() for _, _, seen in ways for _ in range(2)]
    assert result.stdout.splitlines() == expected
    assert [ranks_by_job(f"p{index}") for index in range(len(ways))] == [TWO_RANKS] * len(ways)


def test_slurms_shells_and_scripts_are_no_ranks():
    typed = shlex.quote("[ -t 0 ] && sonde record -q -o typed true </dev/null; exit 0")
    terminal = f"srun --pty --mpi=pmix -N1 -n2 bash --norc -ic {typed}"
    batch = script(
        "batch",
        "sonde record -q -o batched true",
        "srun --mpi=none -n2 sonde record -q -o step true",
    )
    submit = script("submit", f'[ "$SLURM_PROCID" = 0 ] || sbatch -Q -N1 -n2 {batch}')
    in_slurm(
        f"script -qec {shlex.quote(terminal)} /dev/null",
        "script -qec 'srun --pty -n2 sonde record -q -o tasks true' /dev/null",
        f"srun --mpi=pmi2 -n2 {submit}",
        'while [ "$(squeue --noheader | wc -l)" != 1 ]; do sleep 0.2; done',
    )
    found = {name: ranks_by_job(name) for name in ("typed", "tasks", "batched", "step")}
    assert found == {"typed": [], "tasks": TWO_RANKS, "batched": [], "step": TWO_RANKS}


def test_slurm_broadcasts_the_executable(build):
    os.mkdir("spool")
    copy = "srun -N1 -n2 --bcast=$PWD/spool/copy"
    in_slurm(
        f"sonde record --exact -o before {copy} {build('plain.c')}",
        f"{copy} sonde record --exact -o after {build('plain.c')}",
    )
    assert [functions(name)["main"]["calls"] for name in ("before", "after")] == [2, 2]


@pytest.mark.parametrize("launcher", ["srun --mpi=pmi2", "mpirun.mpich", "mpirun.openmpi"])
def test_mpi_under_slurm(build, launcher):
    compiler = "mpicc.openmpi" if "openmpi" in launcher else "mpicc.mpich"
    program = build("uneven.c", compiler=compiler)
    in_slurm(
        "export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo SLURM_EXPORT_ENV=ALL",
        f"sonde record -o before {launcher} -n 2 {program}",
        f"{launcher} -n 2 sonde record -o after {program}",
    )
    for name in ("before", "after"):
        assert (ranks_by_job(name), barriers(name)) == (TWO_RANKS, 8)


def test_the_manuals_batch_script_and_a_summary_under_slurm(build):
    manual = (ROOT / "docs" / "on-a-cluster.md").read_text()
    Path("batch").write_text(re.search(r"```sh\n(.*?)```", manual, re.S)[1])
    shutil.copy(build("uneven.c", compiler="mpicc.mpich"), "model")
    in_slurm(
        "export SLURM_MPI_TYPE=pmi2",
        "env -u SLURM_NTASKS -u SLURM_NPROCS sbatch -Q --wait -N1 --ntasks-per-node=2 -o log batch",
        "srun -n2 sonde merge --summary run-*.sonde -o shared",
        "srun -n2 sonde merge run-*.sonde -o whole",
        "srun -n2 --mpi=none sonde merge --summary run-*.sonde -o without-mpi",
    )
    (profile,), (page,) = Path().glob("run-*.sonde"), Path().glob("run-*.html")
    assert "2 ranks" in Path("log").read_text() and page.stat().st_size > 0
    assert ranks_by_job(profile) == ranks_by_job("whole") == TWO_RANKS
    total = sonde_json("report", profile)["total"]
    for name in (profile, "shared", "whole", "without-mpi"):
        assert barriers(name) == 8
        assert sonde_json("report", name)["total"] == pytest.approx(total)


@ENGINES
@pytest.mark.parametrize("package", ["impi_rt", "mvapich", "openmpi"])
def test_other_mpi_in_every_order(engine, package):
    prefix = installed(package)
    # Intel's runtime comes without headers, and has MPICH's ABI.
    headers = (installed("mvapich") if package == "impi_rt" else prefix) / "include"
    libraries = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpi"]
    run("gcc", "-O2", "-g", f"-I{headers}", PROGRAMS / "uneven.c", *libraries, "-o", "uneven")
    settings = {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "I_MPI_ROOT": prefix,
        "I_MPI_FABRICS": "shm",
        "FI_PROVIDER": "tcp",
        "FI_TCP_IFACE": "lo",
        "OMPI_MCA_btl": "self,sm",
    }
    launcher, recorder = ["mpirun", "-n", "2"], [SONDE, "record", engine, "-o"]
    restricted = [] if package == "openmpi" else ["-genvnone"]
    job = script("job", "mpirun -n 2 ./uneven", shlex.join([*launcher, *restricted, "/bin/true"]))
    run_job(*recorder, "before", *launcher, "./uneven", env=settings)
    run_job(*launcher, *recorder, "after", "./uneven", env=settings)
    run_job(*recorder, "script", job, env=settings)
    assert ranks_by_job("before") == ranks_by_job("after") == TWO_RANKS
    assert ranks_by_job("script") == [*TWO_RANKS, (2, 0), (2, 1)]
    assert [barriers(name) for name in ("before", "after", "script")] == [8] * 3


@pytest.mark.parametrize("package", ["impi_rt", "mvapich", "openmpi"])
def test_other_mpi_on_two_hosts(package):
    prefix, remote = installed(package), Path("remote").absolute()
    options = {
        "impi_rt": f"-iface switch -bootstrap ssh -bootstrap-exec {remote} -ppn 1 -hosts",
        "mvapich": f"-iface switch -launcher ssh -launcher-exec {remote} -hosts",
        "openmpi": f"--prtemca plm_ssh_agent {remote} --prtemca oob_tcp_if_include 10.0.0.0/24 -H",
    }
    launcher = f"{prefix}/bin/mpirun {options[package]} 10.0.0.2,10.0.0.3 -n 2"
    job = script("job", f"{launcher} true", "exit")
    both = f"{SONDE} record -o script {job} && {launcher} {SONDE} record -o after true"
    settings = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "I_MPI_ROOT": prefix}
    run(
        PROGRAMS / "cluster.sh",
        "sh",
        "-c",
        both,
        env={**settings, "OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1},
        timeout=60,
    )
    for name in ("script", "after"):
        rows = sonde_json("info", name)["rows"]
        ranks = sorted((row["rank"], row["host"]) for row in rows if row["rank"] is not None)
        assert ranks == [(0, "node2"), (1, "node3")]
