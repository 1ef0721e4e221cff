"""Real programs, each with a job of about a second whose output does not vary."""

from dataclasses import dataclass, field

from harness import ROOT

INPUTS = ROOT / "tests" / "stress" / "inputs"


@dataclass
class Program:
    # A shell command, with "$@" where the profiler goes. It runs among copies of the inputs.
    command: str
    # Matches the modules that must hold a fair part of the cost.
    modules: str
    # What must be installed, if not the word after "$@".
    needs: str | None = None
    prepare: str = ":"
    # Matches the lines to compare, where others have times in them.
    lines: str = ""
    env: dict = field(default_factory=dict)


def case(name):
    return f'{ROOT}/bench/cases/{name}.sh case "$@"'


POSTGRES = "/usr/lib/postgresql/15/bin"
# PostgreSQL refuses to run as root.
AS_NOBODY = "unshare --map-user=65534"
NUMBERS = "seq 400000 >numbers"
SOURCE = ROOT / "tests" / "symbols" / "programs"

SCIENCE = {
    "espresso": Program(
        case("espresso"), "pw.x|blas|fftw", "pw.x", lines="total energy|Total force|P="
    ),
    "lammps": Program(case("lammps"), "liblammps", "lmp", lines=r"^ +\d+ +\d"),
    "openfoam": Program(
        case("openfoam"),
        "libOpenFOAM|liboverset",
        "overPimpleDyMFoam",
        lines="residual",
        env={"STEPS": 10},
    ),
    "gromacs": Program(
        '"$@" gmx -quiet mdrun -ntmpi 1 -ntomp 2 -reprod -notunepme 2>log && cat confout.gro',
        "libgromacs",
        prepare="gmx grompp -f water.mdp -p water.top -c /usr/share/gromacs/top/spc216.gro",
        env={"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"},
    ),
    "octave": Program('"$@" octave-cli -qf spectrum.m', "blas|lapack|liboct"),
    "R": Program('"$@" Rscript --vanilla bootstrap.R', "libR"),
    "pari": Program(
        """echo 'print(factor(2^193-1), zeta(3))' | "$@" gp -qf -s 64M""", "gp|pari|libgmp"
    ),
    "glpk": Program('"$@" glpsol --math queens.mod', "libglpk", lines="^queen|OPTIMAL"),
    "ngspice": Program('"$@" ngspice -b rectifier.cir', "ngspice", lines="^peak"),
    "gmsh": Program('"$@" gmsh -3 -v 0 ball.geo && cksum ball.msh', "libgmsh|libTK"),
    "hmmer": Program(
        '"$@" phmmer --cpu 2 --max query proteins',
        "phmmer",
        prepare="gawk -f proteins.awk >proteins; head -2 proteins >query",
        lines="^[^#]",
    ),
    "gnuplot": Program(
        """"$@" gnuplot -e 'set term svg; set isosamples 90; set hidden3d; splot besj0(x*y)'""",
        "gnuplot",
    ),
}

INTERPRETERS = {
    "python": Program(
        '"$@" /usr/bin/python3 -c "print(sum(len(str(n**3)) for n in range(1500000)))"', "python3"
    ),
    "perl": Program(
        """"$@" perl -e '$h{$_ % 977} .= $_ for 1..2000000; print length join "", %h'""", "perl"
    ),
    "ruby": Program(
        """"$@" ruby -e 'p 3.times.map { Thread.new { (1..300000).map(&:to_s).sort.last } }"""
        """.map(&:value), Fiber.new { Fiber.yield 7 }.resume'""",
        "libruby",
    ),
    "lua": Program('"$@" lua5.4 sieve.lua', "lua"),
    "luajit": Program('"$@" luajit sieve.lua', "luajit|generated|unknown"),
    "php": Program(
        """"$@" php -r '$h = ""; for ($i = 0; $i < 1500000; $i++) $h = md5($h); echo $h;'""", "php"
    ),
    "node": Program('"$@" node words.cjs', "node|generated|unknown"),
    "java": Program('"$@" java Words.java', "libjvm|generated|unknown"),
    "guile": Program(
        """"$@" guile -c '(display (apply + (sort (map (lambda (n) (modulo (* n n) 9973))"""
        """ (iota 200000)) <)))'""",
        "libguile|libgc|generated|unknown",
    ),
    "sbcl": Program('"$@" sbcl --script conses.lisp', "sbcl|generated|unknown"),
    "ghostscript": Program(
        """"$@" gs -q -dBATCH -sDEVICE=pgmraw -r200 -o page -c '1 1 3000 { 300 400 3 -1 roll 10"""
        """ div 0 360 arc stroke } for showpage' && cksum page""",
        "libgs",
    ),
}

COMPILERS = {
    "g++": Program(f'"$@" g++ -O2 -fopenmp -S -o - {SOURCE}/solver.cpp', "cc1plus"),
    "gfortran": Program(f'"$@" gfortran -O3 -S -o - {ROOT}/examples/model.f90', "f951"),
    "clang": Program(f'"$@" clang++ -O2 -fopenmp -S -o - {SOURCE}/solver.cpp', "clang|LLVM"),
}

DATA = {
    # A temporary file's name is random, and so is the work of printing it.
    "sqlite": Program('"$@" sqlite3 -cmd "pragma temp_store=memory" base <squares.sql', "sqlite"),
    "postgresql": Program(
        f'{AS_NOBODY} "$@" {POSTGRES}/postgres --single -F -j -D base postgres <squares.sql 2>log',
        "postgres",
        prepare=f"{AS_NOBODY} {POSTGRES}/initdb --no-sync -A reject base",
    ),
    "xz": Program(
        '"$@" xz -2 -T2 --block-size=500000 numbers && cksum numbers.xz', "liblzma", prepare=NUMBERS
    ),
    "zstd": Program('"$@" zstd -q -15 -T2 numbers && cksum numbers.zst', "zstd", prepare=NUMBERS),
}

PROGRAMS = SCIENCE | INTERPRETERS | COMPILERS | DATA
