"""Each export, read back by the program that it is meant for."""

import gzip
import json
import re
from pathlib import Path

import pytest

from formats.peers import FLAGS, annotate, pprof, valgrind, without_contexts
from harness import functions, need, record, run, sonde, sonde_json

OWN = ("main", "middle", "leaf", "factorial")


@pytest.fixture(scope="module")
def sampled(build, tmp_path_factory):
    return record(tmp_path_factory.mktemp("sampled") / "p", build("calls.c", *FLAGS), 10_000_000)


@pytest.fixture(scope="module")
def counted(build, tmp_path_factory):
    return valgrind(build("calls.c", *FLAGS), tmp_path_factory.mktemp("counted") / "p")


def nanoseconds(seconds):
    return round(seconds * 1e9)


def test_sampled_time_for_callgrind_annotate(sampled):
    sonde("export", sampled, "--to", "callgrind", "-o", "out")
    assert "\nevents: cpu_ns wall_ns\n" in Path("out").read_text()
    rows = functions(sampled)
    total, costs = annotate("out")
    inclusive = annotate("out", "--inclusive=yes")[1]
    assert total == costs.total() == nanoseconds(sonde_json("report", sampled)["total"])
    for name in OWN:
        assert without_contexts(costs)[name] == nanoseconds(rows[name]["self"])
        assert inclusive[name] == nanoseconds(rows[name]["inclusive"])
    assert costs["factorial'2"] > 0


def test_sampled_time_comes_back_as_time_without_call_counts(sampled):
    sonde("export", sampled, "--to", "callgrind", "-o", "out")
    before, after = functions(sampled), functions("out")
    for name in OWN:
        for key in ("self", "inclusive", "calls"):
            assert after[name][key] == before[name][key]
    assert sonde_json("diff", sampled, "out")["significant"] is None


def test_a_focus_narrows_the_export(sampled):
    sonde("export", sampled, "--focus", "middle", "--to", "callgrind", "-o", "out")
    assert annotate("out")[0] == nanoseconds(functions(sampled)["middle"]["inclusive"])


def test_sampled_stacks_for_pprof(sampled):
    for metric in ("cpu", "wall"):
        sonde("export", sampled, "--to", "pprof", "-m", metric, "-o", "out")
        costs, rows = (
            pprof("out", "-unit=ns", "-tagfocus=thread=0"),
            functions(sampled, "-m", metric),
        )
        for name in OWN:
            assert costs[name] == (
                nanoseconds(rows[name]["self"]),
                nanoseconds(rows[name]["inclusive"]),
            )


def test_counts_for_pprof_keep_exact_flat_costs(counted):
    sonde("export", counted, "--to", "pprof", "-o", "out")
    costs, rows = pprof("out"), functions(counted)
    assert sum(flat for flat, _ in costs.values()) == sonde_json("report", counted)["total"]
    for name in (*OWN, "even", "odd"):
        assert costs[name][0] == rows[name]["self"]
    assert costs["middle"][1] == pytest.approx(rows["middle"]["inclusive"], abs=2)


def drawing(profile, *arguments):
    """Graphviz's layout: each node's lines by its name, the arrows, and each cluster's names."""
    source = sonde("export", profile, *arguments, "--to", "dot", "-o", "-").stdout
    result = run(need("dot"), "-Tjson", input=source)
    assert result.stderr == ""
    layout = json.loads(result.stdout)

    def lines(item):
        return [step["text"].strip() for step in item["_ldraw_"] if step["op"] == "T"]

    objects = layout.get("objects", [])
    names = [lines(item)[0] for item in objects]
    nodes = {lines(item)[0]: lines(item)[1:] for item in objects if "nodes" not in item}
    arrows = {(names[it["tail"]], names[it["head"]]): lines(it) for it in layout.get("edges", [])}
    clusters = [{names[node] for node in item["nodes"]} for item in objects if "nodes" in item]
    return nodes, arrows, clusters


def test_the_graph_shows_shares_calls_and_cycles():
    Path("p").write_text(
        "events: Ir\nfn=main\n0 99\ncfn=even\ncalls=1 0\n0 900\ncfn=tiny\ncalls=1 0\n0 1\n"
        "fn=even\n0 600\ncfn=odd\ncalls=2 0\n0 700\nfn=odd\n0 300\ncfn=even\ncalls=1 0\n0 400\n"
        "fn=tiny\n0 1\n"
    )
    nodes, arrows, clusters = drawing("p")
    assert nodes.keys() == {"main", "even", "odd"}
    assert nodes["main"] == ["100%, self 9.9%"]
    assert arrows.keys() == {("main", "even"), ("even", "odd"), ("odd", "even")}
    assert arrows["main", "even"][0] == "90.0%"
    assert clusters == [{"even", "odd"}]


def test_calls_through_one_go_between_make_no_cycle():
    Path("p").write_text("main;call;outer;call;inner;call;leaf 5\nmain;even;odd;even;odd 5\n")
    assert drawing("p")[2] == [{"even", "odd"}]


def test_the_graph_is_pruned_to_the_costliest():
    Path("p").write_text("events: Ir\n" + "".join(f"fn=f{n}\n0 {1000 + n}\n" for n in range(100)))
    assert drawing("p")[0].keys() == {f"f{n}" for n in range(20, 100)}


def test_the_graph_of_sampled_stacks(sampled):
    assert {("main", "middle"), ("middle", "leaf"), ("main", "factorial")} <= drawing(sampled)[
        1
    ].keys()


def test_names_stay_text():
    name = 'a"]; x [label="\\N &amp; é\\'
    Path("p").write_bytes(
        f"cmd: {name}\nevents: Ir\nfn={name}\n0 5\n".encode() + b"fn=b\xff\x1b.\n0 5\n"
    )
    assert drawing("p")[0].keys() == {name, "b\ufffd ."}
    Path("p").write_text("events: Ir\nfn=(1) (2) not a reference\n0 5\n")
    sonde("export", "p", "--to", "callgrind", "-o", "out")
    assert functions("out").keys() == {"(2) not a reference"}


@pytest.mark.parametrize("to", ["callgrind", "folded", "pprof", "dot", "trace"])
def test_no_control_character_reaches_an_export(to):
    name = "<\x1b\x7f\x85\x9b é>"
    source = f'#line 1 "{name}.c"\nvoid f(void) __asm__("\\"{name}\\"");\n'
    source += "void f(void) { for (volatile int i = 0; i < 50000000; i++) continue; }\n"
    source += "int main(void) { f(); }\n"
    run("gcc", "-O0", "-xc", "-", "-o", name, input=source)
    sonde("record", "-q", "-o", "p", f"./{name}", name)
    sonde("export", "p", "--to", to, "-o", "out")
    data = Path("out").read_bytes()
    names = re.findall(b"<[^<>]* \xc3\xa9>", gzip.decompress(data) if to == "pprof" else data)
    assert set(names) == {"<     é>".encode()}


def test_json_escapes_every_control_character():
    name = "a\x1b\x7f\x9bé"
    Path("p").write_text(f"events: Ir\nfn={name}\n0 5\n")
    assert r"a\u001B\u007F\u009Bé" in sonde("report", "p", "--format", "json").stdout
    assert functions("p").keys() == {name}


def test_a_callgrind_export_keeps_the_letters_of_an_older_encoding():
    Path("p").write_bytes(b"events: Ir\nfl=caf\xe9\x9b.c\nfn=f\n1 5\n")
    sonde("export", "p", "--to", "callgrind", "-o", "out")
    assert b"caf\xe9 .c" in Path("out").read_bytes()


@pytest.mark.parametrize("to", ["pprof", "dot"])
def test_a_rate_cannot_be_exported(to):
    Path("p").write_text("events: Ir Dr Dw D1mr\nfn=f\n0 9 4 0 1\n")
    result = sonde("export", "p", "--to", to, "-m", "D1rate", "-o", "out", check=False)
    assert (result.returncode, Path("out").exists()) == (1, False)
    assert "is a rate" in result.stderr
