#!/bin/bash
# GROMACS, a box of 216 water molecules with PME.
# Usage: gromacs.sh DIR [PREFIX COMMAND...]     STEPS=n sets the number of steps.
# Debian packages: gromacs
set -euo pipefail
dir=${1:?usage: $0 DIR [PREFIX COMMAND...]}; shift
inputs=$(cd "$(dirname "$0")/../../tests/stress/inputs" && pwd)
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1} GMX_MAXBACKUP=-1
mkdir -p "$dir"; cd "$dir"
[ -e topol.tpr ] || gmx -quiet grompp -f "$inputs/water.mdp" -p "$inputs/water.top" \
    -c /usr/share/gromacs/top/spc216.gro > prepare.log 2>&1
exec "$@" gmx -quiet mdrun -ntmpi 1 -notunepme -pin off -noconfout -nsteps "${STEPS:-1300}"
