"""Starting MPI jobs on the loopback interface, with either implementation."""

import atexit
import shutil
import tempfile
from pathlib import Path

from harness import SONDE, need, run, sonde_json

IMPLEMENTATIONS = ["openmpi", "mpich"]

# Open MPI's launchers share a folder, which one that ends can remove from under one that starts.
SESSIONS = tempfile.mkdtemp(prefix="sonde-mpi-")
atexit.register(shutil.rmtree, SESSIONS, ignore_errors=True)

# Yielding keeps ranks that wait from starving the others on a small machine.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_orte_tmpdir_base": SESSIONS,
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "HYDRA_IFACE": "lo",
    "UCX_LOG_LEVEL": "error",
    "UCX_TLS": "self,sm",
}


def mpirun(implementation, ranks):
    return [need(f"mpirun.{implementation}"), "-np", ranks]


def run_job(*command, env=None, **options):
    return run(*command, env={**SETTINGS, **(env or {})}, **options)


def record_job(profile, implementation, ranks, *command, **options):
    """Runs `mpirun sonde record -o profile command...`."""
    launcher = mpirun(implementation, ranks)
    return run_job(*launcher, SONDE, "record", "-o", profile, *command, **options)


def slurm_task(rank, size, step=0):
    """What srun puts in a task's environment."""
    return {
        "SLURM_JOB_ID": 77,
        "SLURM_STEP_ID": step,
        "SLURM_PROCID": rank,
        "SLURM_NTASKS": size,
        "SLURM_STEP_NUM_TASKS": size,
    }


def script(name, *lines):
    Path(name).write_text("\n".join(["#!/bin/bash", *map(str, lines), ""]))
    Path(name).chmod(0o755)
    return Path(name).absolute()


def ranks_by_job(profile):
    rows = sonde_json("info", profile)["rows"]
    return sorted({(row["job"], row["rank"]) for row in rows if row["rank"] is not None})
