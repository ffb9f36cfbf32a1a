"""What has been learnt about the rules, from one pass to the next."""

import ast
import zlib
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from fminimax.compiler.ir.values import Site


@dataclass
class Hints:
    """What earlier passes found out. A pass that adds anything is void: it is thrown away and run again."""

    facts: set[tuple[str, object]] = field(default_factory=set)
    shapes: dict[object, Any] = field(default_factory=dict)
    lengths: dict[Site, int] = field(default_factory=dict)  # with which the lists of each site begin
    tags: dict[object, int] = field(default_factory=dict)
    constants: list[int] = field(default_factory=list)  # kept from pass to pass, as large tables are slow to lay out
    tables: dict[object, tuple[Any, Any]] = field(default_factory=dict)  # by id, each with the object that has that id
    names: dict[int, str] = field(default_factory=dict)  # of the functions and pieces of syntax met, by id
    named: dict[str, list[object]] = field(default_factory=dict)  # kept so that those ids stay their own
    changes: int = 0  # in this pass
    passes: int = 0
    rewrites: int = 0  # of single rules, in all passes

    @property
    def changed(self) -> bool:
        return self.changes > 0

    def holds(self, fact: str, site: object) -> bool:
        return (fact, site) in self.facts

    def learn(self, fact: str, site: object) -> None:
        self.changes += not self.holds(fact, site)
        self.facts.add((fact, site))

    def name_parts(self, definition: ast.AST, code: CodeType) -> None:
        """Give each piece of a function's syntax a name of its own, which another process will give it too."""
        if id(definition) not in self.names:
            name = self.name_of(definition, code)
            for number, part in enumerate(ast.walk(definition)):
                self.names.setdefault(id(part), f"{name} {number}")

    def name_of(self, item: object, code: CodeType) -> str:
        """The same for a function or its definition. Those with the same code are numbered as they are met."""
        if id(item) not in self.names:
            stem = f"{type(item).__name__} {code.co_name} {zlib.crc32(code.co_code + repr(code.co_names).encode()):x}"
            namesakes = self.named.setdefault(stem, [])
            namesakes.append(item)
            self.names[id(item)] = f"{stem} {len(namesakes)}"
        return self.names[id(item)]

    def note(self, fact: str, site: object, relied_on: str) -> None:
        """The same, but the pass is void only if the fact `relied_on` holds at that site."""
        if self.holds(relied_on, site):
            self.learn(fact, site)
        self.facts.add((fact, site))
