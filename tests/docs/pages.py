# SPDX-License-Identifier: GPL-2.0
"""Usage: pages.py TOP. Checks the manual's pages, and prints a verdict for each check."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

TOP = Path(sys.argv[1]).resolve()
README = TOP / "README.md"
PAGES = [README, TOP / "CONTRIBUTING.md", *sorted(TOP.glob("docs/*.md"))]

# For commands that build or install, which no guest can run.
HOST = "debian"


@cache
def tokens(page: Path) -> list[Token]:
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def anchors(page: Path) -> set[str]:
    """Those that GitHub gives the headings."""
    return {re.sub(r"[^\w\- ]", "", text.content.lower()).replace(" ", "-")
            for start, text in zip(tokens(page), tokens(page)[1:]) if start.type == "heading_open"}


def links(part: list[Token]) -> Iterator[str]:
    for token in part:
        for child in token.children or []:
            target = str(child.attrs.get("href") or child.attrs.get("src") or "")
            if target and "://" not in target:
                yield target


def guides() -> set[Path]:
    """The README, and the pages in its table of guides."""
    rest = tokens(README)
    rest = rest[[token.content for token in rest].index("Guides"):]
    table = rest[:[token.type for token in rest].index("table_close")]
    return {README} | {TOP / target for target in links(table)}


def blocks(page: Path) -> Iterator[tuple[Token, list[str]]]:
    """Each block of code, with the machines that it names."""
    for token in tokens(page):
        if token.type in ("fence", "code_block"):
            named = token.info.partition(" on=")[2]
            yield token, named.split(",") if named else []


def links_lead_somewhere(page: Path) -> Iterator[str]:
    for target in links(tokens(page)):
        name, _, anchor = target.partition("#")
        path = (page.parent / name).resolve() if name else page
        if not path.exists():
            yield f"{target}: no such file"
        elif anchor and anchor not in anchors(path):
            yield f"{target}: no such heading"


def the_readme_lists_every_page(page: Path) -> Iterator[str]:
    if page != README and str(page.relative_to(TOP)) not in links(tokens(README)):
        yield "the README has no link to it"


def guides_name_machines_for_their_commands(page: Path) -> Iterator[str]:
    if page not in guides():
        return
    for block, machines in blocks(page):
        command = re.search(r"^(\$ |# )?(sudo |nhm-uncore |perf |make ).*", block.content, re.M)
        if command and not machines:
            yield f"the block with '{command[0]}' has no on="


def those_machines_are_tested(page: Path) -> Iterator[str]:
    test = (TOP / "tests/docs/commands.sh").read_text()
    known = {HOST, *re.findall(r"^\t\[(\w+)\]=", test, re.M)}
    known.update(*map(str.split, re.findall(r"^# (?:more-)?machines:(.*)", test, re.M)))
    for block, machines in blocks(page):
        for name in set(machines) - known:
            yield f"tests/docs/commands.sh does not run on '{name}'"
        if machines and block.level:
            yield "tests/docs/commands.sh does not see a block inside a list"


def make_has_the_targets(page: Path) -> Iterator[str]:
    code = [block.content for block, _ in blocks(page)]
    code += [child.content for token in tokens(page) for child in token.children or []
             if child.type == "code_inline"]
    for folder, target in re.findall(r"\bmake (?:-C (\S+) )?([a-z][a-z-]*)", "\n".join(code)):
        files = [TOP / folder / "Makefile"] + ([] if folder else [TOP / "tests/tests.mk"])
        rules = "\n".join(file.read_text() for file in files)
        if not re.search(rf"^([\w-]+ )*{target}( [\w-]+)*:", rules, re.M):
            yield f"make has no target '{target}'"


def main() -> int:
    status = 0
    for check in (links_lead_somewhere, the_readme_lists_every_page,
                  guides_name_machines_for_their_commands, those_machines_are_tested,
                  make_has_the_targets):
        findings = [f"{page.relative_to(TOP)}: {text}" for page in PAGES for text in check(page)]
        print(*findings, f"{'FAIL' if findings else 'PASS'} {check.__name__}", sep="\n")
        status |= bool(findings)
    return status


sys.exit(main())
