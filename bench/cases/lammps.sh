#!/bin/bash
# LAMMPS, the Lennard-Jones melt example (4000 atoms).
# Usage: lammps.sh DIR [PREFIX COMMAND...]     STEPS=n sets the number of steps.
# Debian packages: lammps lammps-examples
set -euo pipefail
dir=${1:?usage: $0 DIR [PREFIX COMMAND...]}; shift
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1}
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
mkdir -p "$dir"; cd "$dir"
# shellcheck disable=SC2016 # LAMMPS expands the variable.
[ -e in.melt ] || sed 's/^run.*/run ${steps}/' /usr/share/lammps/examples/melt/in.melt > in.melt
exec "$@" lmp -in in.melt -var steps "${STEPS:-350}" -log none
