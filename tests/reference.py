"""Write docs/reference.md from the signatures and docstrings of the public names: `python tests/reference.py`.

A docstring is Markdown with two additions. A paragraph that starts with `>>>` is an example. A paragraph whose lines
read `name: meaning` is a table of fields or options. A row may have several names, and an indented line continues it.
"""

import inspect
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
MODULES = (
    "fminimax",
    "fminimax.games",
    "fminimax.combinators",
    "fminimax.grid",
    "fminimax.testing",
    "fminimax.adapters",
    "fminimax.explain",
)

# The order in which a reader meets the names of `fminimax`. A name that is not listed goes under "Other".
TOPICS = {
    "Defining a game": "Game Notation ZobristBoard",
    "Solving": "solve Solution Verdict fold Edge grundy load",
    "Proving and searching": "prove Prover Proof search deepen Estimate",
    "Watching a job": "Progress Stats",
    "Checking": "check Report Problem verify",
    "Questions to a solution": "strategy Strategy puzzles Puzzle summarize Summary Depth Odds",
    "Training": "export grade Grade Blunder",
    "Errors": "FminimaxError RuleError CycleError EngineError LimitError StorageError InputError MissingExtra Unsolved",
}

PREFACE = """\
<!-- Generated from the docstrings by `python tests/reference.py`. Edit those, and not this page. -->

# Reference

This page lists the whole Python API. The commands, their options and their JSON keys are public too, and are in
[The command line](command-line.md). Every other module and name is internal, and may change in any release.

A `state` that defaults to `<initial>` is the game's first state. The [glossary](glossary.md) explains the terms, and
[Games](games.md) has the rules and the sizes of the bundled games. The examples assume these imports:

```python
from fminimax import *
from fminimax.adapters import *
from fminimax.combinators import *
from fminimax.explain import *
from fminimax.games import *
from fminimax.grid import *
from fminimax.testing import *
```
"""

ROW = re.compile(r"(\w+\([\w, ]*\)|\w+(?:, \w+)*): +(.*)")
WIDTH = 100


def own_doc(item):
    """The docstring that someone wrote for this very item: not an inherited one, or the one that a record is given."""
    doc = inspect.cleandoc(item.__doc__ or "")
    return "" if isinstance(item, type) and doc.startswith(f"{item.__name__}(") else doc


def rows_in(paragraph):
    """The names and the meaning in each row of a table, and no rows if the paragraph is not a table."""
    rows = [ROW.fullmatch(line) for line in re.sub(r"\n +", " ", paragraph).splitlines()]
    return [(re.findall(r"\w+(?:\(.*\))?", row[1]), row[2]) for row in rows] if all(rows) else []


def fields_of(item):
    if not isinstance(item, type):
        return []
    names = [field.name for field in fields(item)] if is_dataclass(item) else getattr(item, "_fields", ())
    return [name for name in names if not name.startswith("_")]


def members_of(item):
    """The public methods and properties that a class defines."""
    members = vars(item) if isinstance(item, type) else {}
    return {key: member for key, member in members.items() if key[0] != "_" and key not in fields_of(item)}


def is_made_by_users(item):
    """Whether the constructor is worth showing. The library makes its own errors and solutions."""
    return not issubclass(item, Exception) and item.__name__ != "Solution" and not inspect.isabstract(item)


def parameters_of(item):
    if not callable(item) or (isinstance(item, type) and not is_made_by_users(item)):
        return []
    return [each for each in inspect.signature(item).parameters.values() if each.name != "self"]


def gaps(name, item):
    """The item if it has no description, and likewise each of its fields, options, methods and properties."""
    doc = own_doc(item)
    if not doc:
        yield name
    tabled = {key.partition("(")[0] for part in doc.split("\n\n") for keys, _ in rows_in(part) for key in keys}
    yield from (f"{name}.{field}" for field in fields_of(item) if field not in tabled)
    for each in parameters_of(item):
        if each.kind is each.KEYWORD_ONLY and each.name not in {*tabled, *fields_of(item), *quoted(doc)}:
            yield f"{name}({each.name}=)"
    for key, member in members_of(item).items():
        yield from gaps(f"{name}.{key}", member)


def quoted(doc):
    return re.findall(r"`(\w+)`", doc)


def undescribed(module):
    """All that is public in a module and lacks a description. A constant is described by the module's docstring."""
    for name in module.__all__:
        if callable(item := getattr(module, name)):
            yield from gaps(name, item)
        elif name not in quoted(own_doc(module)):
            yield name


def signature(name, item):
    """A call with its defaults, and the kind of its result. Types of parameters are left to the descriptions."""
    if isinstance(item, type) and not is_made_by_users(item):
        bases = ", ".join(base.__name__ for base in item.__bases__ if base.__name__ != "Generic")
        return f"class {name}({bases})"
    text = str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters_of(item)]))
    if isinstance(item, type):
        name = f"class {name}"
    else:
        text += f" -> {type_text(inspect.signature(item).return_annotation)}"
    lines = [name]
    for part in re.split(r"(?<=,) (?=[a-z_*/]+[=,)])", text):
        if lines[-1] == name:
            lines[-1] += part
        elif len(lines[-1]) + len(part) < WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(" " * (len(name) + 1) + part)
    return "\n".join(lines)


def type_text(annotation):
    """A type without its modules, and without the parameters of the library's own generic classes."""
    text = re.sub(r"(\w+\.)+|~|'", "", inspect.formatannotation(annotation))
    return re.sub(r"(Game|Solution|Proof|Estimate|Grade|NDArray)\[(?:[^\[\]]|\[[^\[\]]*\])*\]", r"\1", text)


def markdown(doc, item, links):
    def linked(text):
        return re.sub(r"`(\w+)`", lambda word: f"[{word[0]}]({links[word[1]]})" if word[1] in links else word[0], text)

    for paragraph in doc.split("\n\n"):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif rows := rows_in(paragraph):
            lines = [
                f"| {'Field' if fields_of(item) or not parameters_of(item) else 'Option'} | Meaning |",
                "|---|---|",
            ]
            for keys, meaning in rows:
                meaning = re.sub(r"^[a-z]", lambda letter: letter[0].upper(), meaning)
                lines.append(f"| {', '.join(f'`{key}`' for key in keys)} | {linked(meaning)} |")
            yield "\n".join(lines)
        else:
            yield linked(paragraph)


def entry(name, item, links):
    links = {key: link for key, link in links.items() if key != name}
    yield f"### {name}"
    yield f"```py\n{signature(name, item)}\n```"
    yield from markdown(own_doc(item), item, links)
    for key, member in members_of(item).items():
        heading = signature(f"{name}.{key}", member) if callable(member) else f"{name}.{key}"
        summary, *rest = markdown(own_doc(member), member, links)
        yield f"**`{heading}`**<br>\n{summary}"
        yield from rest


def sections():
    """The title, the introduction and the items of each section."""
    for module in map(import_module, MODULES):
        items = {name: item for name in module.__all__ if callable(item := getattr(module, name))}
        if module.__name__ == "fminimax":
            introduction = own_doc(module).partition("\n\n")[2]
            for title, names in TOPICS.items():
                yield title, introduction, {name: items.pop(name) for name in names.split()}
                introduction = ""
            if items:
                yield "Other", "", items
        else:
            functions_first = sorted(items, key=lambda name: isinstance(items[name], type))
            yield module.__name__, own_doc(module), {name: items[name] for name in functions_first}


def page():
    # A function such as `grade` and its class `Grade` would share an anchor, so the later one is numbered.
    links, seen = {}, []
    for title, _, items in sections():
        seen.append(title.lower())
        for name in items:
            links[name] = f"#{name.lower()}" + (f"-{seen.count(name.lower())}" if name.lower() in seen else "")
            seen.append(name.lower())
    index, body = ["| Topic | Names |", "|---|---|"], []
    for title, introduction, items in sections():
        index.append(f"| {title} | {', '.join(f'[`{name}`]({links[name]})' for name in items)} |")
        body += filter(None, [f"## {title}", introduction])
        for name, item in items.items():
            body += entry(name, item, links)
    return "\n\n".join([PREFACE.rstrip(), "\n".join(index), *body]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
