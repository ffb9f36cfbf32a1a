"""Every example in the docstrings and the manual runs, and what the manual says of the code is current."""

import doctest
import re
import shlex
import sys
import tomllib
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote, urlsplit

import pytest
import reference

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(path):
    return (ROOT / path).read_text(encoding="utf-8")


def modules_with_examples():
    for folder, package in ("fminimax", "fminimax"), ("games", "fminimax.games"):
        for path in (ROOT / folder).rglob("*.py"):
            if ">>> " in text_of(path):
                parts = path.relative_to(ROOT / folder).with_suffix("").parts
                yield ".".join([package, *parts]).removesuffix(".__init__")


def blocks(page, language):
    """Each fenced block in that language, with the number of lines above it."""
    text = text_of(page)
    return [(text.count("\n", 0, found.start(2)), found[2]) for found in FENCE.finditer(text) if found[1] == language]


def save_named_blocks(page, folder):
    """A Python block that begins with a comment such as `# rules.py` is that file, for the examples below it."""
    for _, code in blocks(page, "python"):
        if name := re.match(r"# (\w+\.py)\n", code):
            (folder / name[1]).write_text(code, encoding="utf-8")


def assert_passes(tests):
    report, runner = [], doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    for test in tests:
        runner.run(test, out=report.append)
    if runner.failures:
        pytest.fail("".join(report), pytrace=False)


@pytest.mark.parametrize("name", sorted(set(modules_with_examples())))
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tests = [test for test in doctest.DocTestFinder().find(import_module(name)) if test.examples]
    assert tests, f"{name} has examples that doctest does not find"
    assert_passes(tests)


def pages_with_examples():
    """The examples in the reference are those of the docstrings, which need not run twice."""
    return [page for page in PAGES if page != "docs/reference.md" and (blocks(page, "python") or blocks(page, "pycon"))]


@pytest.mark.parametrize("page", pages_with_examples())
def test_page_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    save_named_blocks(page, tmp_path)
    module = ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    for above, code in blocks(page, "python"):
        source = tmp_path / f"block_at_{above}.py"  # the compiled engine reads rules from their file
        source.write_text("\n" * above + code, encoding="utf-8")
        exec(compile(text_of(source), source, "exec"), vars(module))
    session = ""
    for above, code in blocks(page, "pycon"):
        session += "\n" * (above - session.count("\n")) + code
    test = doctest.DocTestParser().get_doctest(session, {}, page, str(ROOT / page), 0)
    test.globs = vars(module)
    assert_passes([test])


@pytest.mark.parametrize("page", PAGES)
def test_no_example_is_left_outside_a_pycon_block(page):
    rest = FENCE.sub(lambda found: "" if found[1] == "pycon" else found[0], text_of(page))
    assert not re.findall(r"^\s*>>> .*", rest, re.MULTILINE)


def commands_with_output():
    """Each `$ fminimax` line that a page shows the output of, except `serve`, which does not end."""
    for page in PAGES:
        for _, shown in blocks(page, "console"):
            for command, expected in re.findall(r"^\$ fminimax (?!serve)(.*)\n((?:(?!\$ ).*\n)+)", shown, re.MULTILINE):
                yield pytest.param(page, command, expected, id=f"{page}: {command}")


@pytest.mark.parametrize(("page", "command", "expected"), list(commands_with_output()))
def test_commands_print_what_the_page_shows(page, command, expected, cli, tmp_path):
    save_named_blocks(page, tmp_path)
    fails = expected.startswith("InputError")
    done = cli(*shlex.split(command, comments=True), status=2 if fails else 0)
    printed = done.stderr if fails else done.stdout
    in_any_time = re.sub(r" in [\d.]+ s,", " in ... s,", expected)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(in_any_time, printed, flags), printed


def anchors(path):
    """As GitHub makes them: a heading that repeats gets -1, -2 and so on."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text_of(path)), re.MULTILINE)
    names = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{name}-{names[:place].count(name)}".removesuffix("-0") for place, name in enumerate(names)}


def links(page):
    """The file and the heading of each relative link or picture."""
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", text_of(page)))
    for target in map(urlsplit, re.findall(r"\]\(([^)\s]+)", prose)):
        if not target.scheme:
            yield (ROOT / page).parent / (unquote(target.path) or Path(page).name), target.fragment


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    broken = [link for link in links(page) if not link[0].exists() or (link[1] and link[1] not in anchors(link[0]))]
    assert not broken


def test_the_readme_lists_every_page():
    assert {ROOT / page for page in PAGES[1:]} <= {path for path, _ in links("README.md")}


@pytest.mark.parametrize("page", PAGES)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:\w+/)+(?:\w+\.py)?)`", FENCE.sub("", text_of(page)))
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / "fminimax" / path).exists())] == []


def test_the_architecture_has_the_layers_that_are_enforced():
    contract = tomllib.loads(text_of("pyproject.toml"))["tool"]["importlinter"]["contracts"][0]
    table = text_of("docs/architecture.md").partition("\n## Layers\n")[2].partition("\n## ")[0]
    layers = []
    for title, modules in re.findall(r"^\|(.*?)\| (`.*?) \|", table, re.MULTILINE):
        if title.strip():
            layers.append([])
        layers[-1] += re.findall(r"`(\w+)`", modules)
    assert layers == [layer.split(" : ") for layer in contract["layers"]]


def test_the_reference_is_current():
    assert text_of("docs/reference.md") == reference.page(), "Run `python tests/reference.py`."


@pytest.mark.parametrize("module", reference.MODULES)
def test_all_that_is_public_is_described(module):
    assert list(reference.undescribed(import_module(module))) == []


def test_each_kind_of_missing_description_is_noticed():
    @dataclass
    class Bare:
        pass

    @dataclass
    class Record:
        """It mentions `second`, but has no row for it.

        first: described.
        """

        first: int
        second: int

        def method(self):
            pass

        @property
        def size(self):
            pass

    def function(state, *, described=1, forgotten=2):
        """A summary.

        described: it has a row.
        """

    module = ModuleType("sample", "`ONE` is described.")
    public = {"Bare": Bare, "Record": Record, "function": function, "ONE": 1, "TWO": 2}
    vars(module).update(public, __all__=list(public))
    missing = ["Bare", "Record.second", "Record.method", "Record.size", "function(forgotten=)", "TWO"]
    assert list(reference.undescribed(module)) == missing
