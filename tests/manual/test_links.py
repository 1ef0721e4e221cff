"""Every link between the pages, and every page that the code names, leads somewhere."""

import re

from harness import ROOT

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#:\s]*)(?:#([^)]*))?\)", page.read_text()):
            yield page, (page.parent / path).resolve() if path else page, anchor


def test_links_resolve():
    broken = [
        (page.name, target, anchor)
        for page, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_is_linked_to():
    reached = {target for page, target, _ in links() if target != page}
    assert {page.resolve() for page in (ROOT / "docs").rglob("*.md")} - reached == set()


def test_pages_that_the_code_names_exist():
    files = [*(ROOT / "src").rglob("*.[ch]"), *(ROOT / "tests").rglob("*.py")]
    named = {name for path in files for name in re.findall(r"docs/[\w/-]+\.md", path.read_text())}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
