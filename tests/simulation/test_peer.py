"""Simulated events against Callgrind's, and what users see of them."""

import pytest

from harness import functions, need, record, run, sonde, sonde_json

GEOMETRY = ["--I1=32768,8,64", "--D1=16384,4,64", "--LL=524288,8,64"]
KERNELS = ["fill", "transpose", "chase", "halve", "lock", "dispatch", "strings"]


@pytest.fixture(scope="module")
def profiles(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiles")
    program = build("kernels.c", "-no-pie", "-fno-ipa-cp")
    flags = ["--tool=callgrind", "--cache-sim=yes", "--branch-sim=yes", *GEOMETRY]
    run(need("valgrind"), *flags, f"--callgrind-out-file={folder}/peer", program)
    return record(folder / "own", "--branches", *GEOMETRY, program), folder / "peer"


def costs(profile, metric, key):
    rows = functions(profile, "--metric", metric, "--no-inline")
    return {name: rows[name][key] if name in rows else 0 for name in KERNELS}


@pytest.mark.parametrize("key", ["self", "inclusive"])
@pytest.mark.parametrize("metric", ["Ir", "Dr", "Dw", "Bc", "Bi"])
def test_accesses_and_branches_equal_callgrinds(profiles, metric, key):
    own, peer = (costs(profile, metric, key) for profile in profiles)
    assert own == peer
    assert sum(own.values()) > 0


@pytest.mark.parametrize("metric", ["I1mr", "D1mr", "D1mw", "DLmr", "DLmw", "Bcm", "Bim"])
def test_misses_are_within_two_percent_of_callgrinds(profiles, metric):
    # The stack, and what start-up leaves in the caches and the predictor, differ a little.
    own, peer = (costs(profile, metric, "self") for profile in profiles)
    assert own == pytest.approx(peer, rel=0.02, abs=2 if metric == "I1mr" else 60)


def test_the_calls_of_main_cost_what_callgrind_says(profiles):
    for metric in ("Dr", "Dw", "Bi"):
        own, peer = (
            functions(each, "--metric", metric, "--no-inline")["main"]["self"] for each in profiles
        )
        assert own == peer


def test_threads_have_their_own_first_level_and_share_the_last(build):
    profile = record("p", *GEOMETRY, build("sharing.c", "-pthread"))
    assert 4096 <= functions(profile, "--metric", "D1mr")["reader"]["self"] <= 4097
    assert functions(profile, "--metric", "DLmr")["reader"]["self"] == 0


def test_the_summary_gives_the_geometry_and_the_miss_rates(build):
    summary = sonde("record", "--branches", *GEOMETRY, build("kernels.c")).stderr
    words = " ".join(summary.split())
    assert " ".join(GEOMETRY) in words
    for metric in ("D1rate", "Brate"):
        assert f"{sonde_json('report', '--metric', metric)['total']:.1%}" in words


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--D1=32768", "SIZE,WAYS,LINE"),
        ("--LL=3000000,8,64", "power of two"),
        ("--I1=4096,1,8", "line size"),
    ],
)
def test_an_impossible_cache_is_refused(option, cause):
    result = sonde("record", option, "true", check=False)
    assert result.returncode == 125
    assert option in result.stderr and cause in result.stderr
