"""What `sonde mpi` counts, against sums worked out beside each call in the programs."""

import csv
import io
import math
import re
import sys
from pathlib import Path

import pytest

from harness import ROOT, SONDE, functions, line_of, record, run, sonde, sonde_json
from mpi_harness import IMPLEMENTATIONS, mpirun, record_job, run_job

PROGRAMS = Path(__file__).parent / "programs"
MPICH_5 = ROOT / ".tools" / "mpich-5"


def expected_sites(source):
    sites = {}
    for number, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1):
        if found := re.search(r"(MPI_\w+)\(.*; // (\d.*)", line):
            products = [term.split("*") for term in found[2].split(",")]
            sites[found[1], number] = [math.prod(map(int, factors)) for factors in products]
    return sites


def measured_sites():
    return {
        (row["call"], row["line"]): [row["calls"], row["bytes_sent"], row["bytes_received"]]
        for row in sonde_json("mpi", "p")["rows"]
    }


@pytest.mark.parametrize(("implementation", "threads"), [("openmpi", []), ("mpich", ["multiple"])])
def test_every_kind_of_call(build, implementation, threads):
    program = build("traffic.c", compiler=f"mpicc.{implementation}")
    result = record_job("p", implementation, 3, program, *threads)
    assert sorted(result.stdout.splitlines()) == [f"rank {rank} done" for rank in range(3)]

    assert measured_sites() == expected_sites("traffic.c")

    ring_messages, ring_bytes = 1 + 10 + 1 + 1 + 2, 40 + 120 + 4 + 8 + 40
    links = csv.reader(io.StringIO(sonde("mpi", "p", "--by", "link", "--format", "csv").stdout))
    assert [[int(cell) for cell in row] for row in list(links)[1:]] == [
        [0, 1, ring_messages + 1, ring_bytes + 40],
        [0, 2, 2, 1000 + 36],
        [1, 0, 1, 100],
        [1, 2, ring_messages + 2, ring_bytes + 100 + 4],
        [2, 0, ring_messages, ring_bytes],
        [2, 1, 1, 28],
    ]
    one_rank = sonde_json("mpi", "p", "--rank", "1")
    assert [row["calls"] for row in one_rank["rows"] if row["call"] == "MPI_Isend"] == [10]


@pytest.mark.parametrize(("source", "ranks"), [("traffic.c", 3), ("mpi4.c", 2), ("session.c", 2)])
def test_the_standard_abi(build, source, ranks):
    if not (MPICH_5 / "lib" / "libmpi_abi.so").exists():
        pytest.skip("MPICH 5 is not installed; scripts/setup test installs it")
    flags = ["-DMPI_ABI", f"-I{MPICH_5}/include", f"-L{MPICH_5}/lib", f"-Wl,-rpath,{MPICH_5}/lib"]
    program = build(source, *flags, "-lmpi_abi")
    run_job(MPICH_5 / "bin" / "mpiexec", "-np", ranks, SONDE, "record", "-o", "p", program)
    assert measured_sites() == expected_sites(source)


def test_the_calls_of_mpi_4(build):
    record_job("p", "mpich", 2, build("mpi4.c", compiler="mpicc.mpich"))
    assert measured_sites() == expected_sites("mpi4.c")
    assert "MPI_Isendrecv" not in " ".join(sonde_json("mpi", "p")["warnings"])
    ranks = sonde_json("mpi", "p", "--by", "rank")["rows"]
    assert [rank["bytes_received"] for rank in ranks] == [12 + 44 + 8 + 12, 12 + 40 + 240 + 16 + 12]


def test_a_call_is_no_missing_code_in_the_table_of_loops(build):
    record_job(
        "p", "mpich", 1, "--rate", 5000, build("many_requests.c", "-w", compiler="mpicc.mpich")
    )
    assert functions("p")["MPI_Init"]["self"] > 0
    assert "missing" not in " ".join(sonde_json("report", "p", "--by", "loop")["warnings"])


def test_exchanges_at_two_sites_get_the_right_total_and_a_warning(build):
    record_job("p", "mpich", 2, build("exchanges.c", compiler="mpicc.mpich"))
    assert measured_sites() == expected_sites("exchanges.c")
    assert "split between call sites is an estimate" in " ".join(sonde_json("mpi", "p")["warnings"])


def test_following_many_requests_takes_nothing_from_the_heap(build):
    record_job("p", "mpich", 1, "--memory", build("many_requests.c", "-w", compiler="mpicc.mpich"))
    (receives,) = [row for row in sonde_json("mpi", "p")["rows"] if row["call"] == "MPI_Irecv"]
    assert receives["bytes_received"] == 4 * sum(range(61))
    assert "MPI_Waitall" not in functions("p", "--metric", "allocations", "--top", 0)


def test_a_session_in_place_of_mpi_init(build):
    record_job("p", "mpich", 2, build("session.c", compiler="mpicc.mpich"))
    assert measured_sites() == expected_sites("session.c")
    (link,) = sonde_json("mpi", "p", "--by", "link")["rows"]
    assert (link["sender"], link["receiver"], link["bytes"]) == (1, 0, 20)


def test_spawning_is_no_computing(build):
    loopback = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    record_job("p", "openmpi", 1, build("spawner.c", compiler="mpicc.openmpi"), env=loopback)
    (spawn,) = [row for row in sonde_json("mpi", "p")["rows"] if row["call"] == "MPI_Comm_spawn"]
    (rank,) = sonde_json("mpi", "p", "--by", "rank")["rows"]
    assert spawn["calls"] == 1 and rank["compute"] < spawn["time"]


# MPICH never yields, so thousands of meetings of two ranks could take minutes on a busy machine.
@pytest.mark.parametrize(("implementation", "ranks"), [("openmpi", 2), ("mpich", 1)])
def test_all_four_bindings(build, implementation, ranks):
    source = PROGRAMS / "bindings.f90"
    program = build(source.name, PROGRAMS / "through_c.c", compiler=f"mpif90.{implementation}")
    result = record_job("p", implementation, ranks, program)
    assert result.stdout == f"highest rank {ranks - 1}\n"
    assert Path("a name").exists()

    rows = sonde_json("mpi", "p")["rows"]
    sums = {row["line"]: row for row in rows if row["call"] == "MPI_Allreduce"}
    lines = [line_of(source, f") ! {mark}") for mark in ("include", "module", "f08")]
    assert set(sums) == {*lines, line_of(PROGRAMS / "through_c.c", "MPI_Allreduce")}
    for row in sums.values():
        assert (row["calls"], row["bytes_sent"]) == (1000 * ranks, 8000 * ranks)
    (receive,) = [row for row in rows if row["call"] == "MPI_Irecv"]
    assert (receive["line"], receive["bytes_received"]) == (line_of(source, "! receive"), 4 * ranks)


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_efficiency_is_what_the_program_measured(build, implementation):
    program = build("uneven.c", compiler=f"mpicc.{implementation}")
    result = run_job(SONDE, "record", "-o", "p", *mpirun(implementation, 2), program)
    measured = sorted([float(word) for word in line.split()] for line in result.stdout.splitlines())
    useful = [rank[1] for rank in measured]
    elapsed = max(rank[2] for rank in measured)

    mpi = sonde_json("mpi", "p")
    assert mpi["ranks"] == 2
    assert mpi["load_balance"] == pytest.approx(sum(useful) / 2 / max(useful), abs=0.05)
    assert mpi["communication_efficiency"] == pytest.approx(max(useful) / elapsed, abs=0.05)
    assert mpi["parallel_efficiency"] == pytest.approx(sum(useful) / 2 / elapsed, abs=0.05)
    assert mpi["openmp_efficiency"] is None
    ranks = sonde_json("mpi", "p", "--by", "rank")["rows"]
    assert [rank["compute"] for rank in ranks] == pytest.approx(useful, abs=0.05 * elapsed)

    assert result.stderr.count("MPI:     parallel efficiency") == 1
    assert f"MPI_Barrier at uneven.c:{line_of(PROGRAMS / 'uneven.c', 'the meeting')}" in " ".join(
        result.stderr.split()
    )
    compute = functions("p")["compute"]
    # Rank 1 has twice the work, but its processor may be twice as fast.
    costs = [functions("p", "--rank", rank)["compute"]["self"] for rank in (0, 1)]
    assert costs[compute["max_rank"]] == max(costs) == pytest.approx(compute["max"])
    assert compute["min"] + compute["max"] == pytest.approx(2 * compute["mean"])
    assert "Load balance" in sonde("mpi", "p").stdout


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_large_counts_persistent_collectives_and_threads(build, implementation):
    program = build("newer.c", "-pthread", compiler=f"mpicc.{implementation}")
    assert record_job("p", implementation, 1, program).stdout == "7\n"
    rows = sonde_json("mpi", "p")["rows"]
    calls = {row["call"]: (row["calls"], row["bytes_sent"], row["bytes_received"]) for row in rows}
    assert calls["MPI_Allreduce_c" if implementation == "mpich" else "MPI_Allreduce"] == (1, 20, 20)
    assert calls["MPI_Isend"] == (600, 200 * (4 + 8 + 12), 0)
    assert calls["MPI_Irecv"] == (600, 0, 200 * (4 + 8 + 12))
    if implementation == "mpich":
        assert (calls["MPI_Allreduce_init"], calls["MPI_Start"]) == ((1, 0, 0), (1, 12, 12))


def test_hybrid_run(build):
    program = build("hybrid.c", "-fopenmp", compiler="mpicc.openmpi")
    result = record_job("p", "openmpi", 2, program, env={"OMP_WAIT_POLICY": "passive"})
    busy, useful = (sum(map(float, result.stdout.split()[column::2])) for column in (0, 1))
    mpi = sonde_json("mpi", "p")
    assert mpi["openmp_efficiency"] == pytest.approx(busy / (2 * useful), abs=0.05)
    assert mpi["hybrid_efficiency"] == pytest.approx(
        mpi["parallel_efficiency"] * mpi["openmp_efficiency"]
    )

    def everything(profile):
        trace = sonde("export", profile, "--to", "trace", "-o", "-").stdout
        return sonde_json("mpi", profile), sonde_json("openmp", profile), trace

    sonde("merge", "p", "-o", "merged")
    assert everything("merged") == everything("p")
    _, openmp, trace = everything("merged")
    assert openmp["rows"][0]["instances"] == 2 and '"MPI"' in trace


def test_library_loaded_privately_without_a_launcher(build):
    library = build("uneven.c", "-shared", "-fPIC", compiler="mpicc.openmpi", name="uneven.so")
    script = f"import ctypes; ctypes.CDLL({str(library)!r}, ctypes.RTLD_LOCAL).main(0, None)"
    run_job(SONDE, "record", "-q", "-o", "p", sys.executable, "-c", script)
    calls = {row["call"]: row["calls"] for row in sonde_json("mpi", "p")["rows"]}
    assert calls == {"MPI_Init": 1, "MPI_Barrier": 4, "MPI_Finalize": 1}
    info = sonde_json("info", "p")
    assert info["ranks"] == 1
    assert not [row for row in info["rows"] if "orted" in row["command"]]


def test_serial_stand_in_for_mpi_is_left_alone(build):
    library = build("serial_mpi.c", "-shared", "-fPIC", name="libserial.so")
    program = build("serial_user.c", library)
    result = sonde("record", "-o", "p", program)
    assert result.stdout == run(program).stdout == "41 42 43\n"
    assert "sampled but not counted" in " ".join(result.stderr.split())
    mpi = sonde_json("mpi", "p")
    assert (mpi["rows"], mpi["load_balance"]) == ([], None)


def test_wrong_usage():
    record("p", "true")
    assert "No MPI call" in sonde("mpi", "p").stdout
    result = sonde("mpi", "p", "--by", "host", check=False)
    assert result.returncode == 2 and "takes site, context" in result.stderr
