"""What the text of `sonde tree` says beside its figures."""

import re
from pathlib import Path

from harness import record, run, sonde


def test_a_row_that_adds_up_the_calls_of_several_lines_is_marked():
    Path("p.c").write_text(
        "void once(void) {}\nvoid twice(void) {}\n"
        "int main(void) {\ntwice();\nonce();\ntwice();\n}\n"
    )
    run("gcc", "-g", "p.c", "-o", "model")
    text = sonde("tree", record("p", "--exact", "./model"), "--focus", "main").stdout
    assert re.search(r"once .* p\.c:5 ", text) and re.search(r"twice .* p\.c:[46]\+", text)
    assert "A line with + is one of several" in text
