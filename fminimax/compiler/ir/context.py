"""The function being written, and the ways in which writing or running it can stop."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum
from itertools import count
from math import inf
from typing import Any, NamedTuple, NoReturn

from fminimax.compiler.abi import ARENA_WORDS, FIRST_TRAP
from fminimax.compiler.ir.hints import Hints
from fminimax.compiler.ir.values import UNORDERED, Frame, Known, Num, Row, Site, Value, unlike_built_in
from fminimax.control.tasks import checkpoint
from fminimax.introspection.source import file_of
from fminimax.packing.kinds import computes_as_int

_MOST_INSTRUCTIONS = 200_000
_PLAIN_PASSES = 2  # most rules need no more, and a rewrite would only add to them
_MOST_REWRITES = 40
_MOST_STEPS = 1 << 24  # of the loops in one call, so that an endless one cannot hold up Ctrl-C


class Cause(Enum):
    """Why native code gave a position back."""

    RAISES = "Python raises an exception here, or does something that the compiled engine cannot follow"
    UNCAUGHT = "the compiled engine cannot catch an exception from this line. Test with `if` beforehand"
    OVERFLOW = "a number grows too large. Mask it, or keep it smaller"
    MISFIT = "a state has a shape that cannot be packed"
    SCORE = "a value is neither an int within 2**30 nor a multiple of 1/1024 within 2**20. Scale the values to ints"
    INFINITE = "an outcome is infinite, in a game with rewards or with values near 2**30. Use a large int instead"
    MEMORY = "the rules build too much in one step. Use smaller lists"
    ENDLESS = "a loop runs for more than 16 million steps"
    DEEP = "a function calls itself too deeply. Use a loop, with a list of what is still to do"
    TIED = "`sorted` meets items whose order only Python knows. Give it a key that tells any two apart"
    REMOVED = "a key is removed from a dict during a loop over it. Loop over list(...) of it"
    ARBITRARY = "`pop` takes one of several members of a set, and only Python knows which. Use min(...) or a list"
    SIGNED_ZERO = "only Python knows whether 0.0 or -0.0 is taken from a set. Add 0.0 to each number"
    MISSING = "looking up a new key changes a defaultdict that lives outside the rule. Use .get"
    MIXED = "a value has a type for which this line does not compile. Keep the value to one type"
    CLASH = "two items of a set or a pmap give one key, and only Python knows which is kept. Use sorted(...) on them"
    NEW_KEY = "a pmap is given a key that none has in the states. Use a dict for it"
    GUESS = "the compiler guessed wrongly what a board or a set can hold"
    REUSED = "a generator is used a second time. Make it a list first"


class Place(NamedTuple):
    """A line of the user's code, and the rule that it belongs to."""

    rule: str
    file: str
    line: int


class SharedCall(NamedTuple):
    """A function with arguments that are the same all through an entry point. See `sharing`."""

    function: object
    arguments: tuple[object, ...]


class Handler(NamedTuple):
    """An `except` clause: what it catches, how to jump to it, and the moment at which its `try` began."""

    classes: tuple[type, ...]
    jump: Callable[[], NoReturn]
    begun: int


class Dead(Exception):
    """Control does not reach past this point."""


class Refusal(Exception):
    """The rules use something that does not compile."""

    def __init__(self, place: Place, problem: str) -> None:
        self.place, self.problem = place, problem


class TooNarrow(Exception):
    """A constant does not fit in the ints being used."""


@dataclass(eq=False)
class Block:
    label: str
    lines: list[str] = field(default_factory=list)
    end: str = "unreachable"
    fork: "Block | None" = None  # of the first arm of a branch: the block that ends with its test


class Context:
    """One pass over one entry point. Ints have `width` bits, and so has each word of memory.

    Memory is an arena, from which each call allocates afresh, followed by `constants`.
    """

    def __init__(self, width: int, hints: Hints, doubted: Container[Place] = ()) -> None:
        self.width, self.word, self.hints, self._doubted = width, f"i{width}", hints, doubted
        self.numbers = count()
        self.blocks: list[Block] = []
        self.entry = self.new_block()
        self.block = self.new_block()
        self.entry.end = f"br label %{self.block.label}"
        self.variables: dict[tuple[Any, str], Any] = {}
        self.frame = Frame((), next(self.numbers), frozenset(), None, None)
        self.site: Site = ()
        self.place = Place("", "", 0)
        self.failure: tuple[Exception | None, Place] = None, self.place  # the last exception, and where it arose
        self.rules: dict[int, str] = {}  # the names of the game's own functions, by id
        self.shuffles: list[Any] = []  # the loops over sets that enclose this point
        self.handlers: tuple[Handler, ...] = ()  # those that an exception here would meet, the nearest first
        self.tries: list[int] = []  # when each `try` around this point began, even one that is out of reach
        self.apply: Callable[..., Value]  # apply(function, arguments, named) writes out a call
        self.early: list[tuple[int, int]] = []  # with the next four, see `hazards`
        self.written: dict[object, int] = {}
        self.pinned: set[object] = set()
        self.sorting: list[Site] = []
        self.walks: list[tuple[Site, str]] = []
        self.literals: dict[int, tuple[object, Site]] = {}  # the dict displays that are taken for constants, by id
        self.building: list[Row] = []  # the objects whose `__init__` is running
        self.layout: Any = None  # of the states that are written
        self.variants: tuple[int, ...] = ()  # the tags of the values that are being taken one variant at a time
        self.recursions = 0
        self.size = self.effects = self.loops = 0
        self.oldest_effect = inf  # the number of the oldest frame or box changed, and -1 after a possible exception
        self.filled: set[Site] = set()  # of the lists that `iteration.collect` has filled in memory
        self.share: Callable[..., Value] = lambda function, arguments, run: run()  # see `sharing`
        self.constants, self.tables = hints.constants, hints.tables
        self.traps: dict[tuple[Cause, Place], int] = {}
        self.declarations: set[str] = set()
        self._top, self._fuel = self.cell(), self.cell("i64")
        self.emit(f"store {self.word} 0, ptr {self._top}")
        self.emit(f"store i64 {_MOST_STEPS}, ptr {self._fuel}")

    def new_block(self) -> Block:
        self.blocks.append(Block(f"b{next(self.numbers)}"))
        return self.blocks[-1]

    def emit(self, instruction: str) -> None:
        self.size += 1
        checkpoint()
        if self.size > _MOST_INSTRUCTIONS:
            self.refuse("the rules are too long once every helper is written out in place. Call big helpers less often")
        self.block.lines.append(instruction)

    def let(self, instruction: str) -> str:
        """Emit an instruction, and name its result."""
        name = f"%v{next(self.numbers)}"
        self.emit(f"{name} = {instruction}")
        return name

    def op(self, name: str, left: object, right: object) -> str:
        """A binary instruction on words."""
        return self.let(f"{name} {self.word} {left}, {right}")

    def call(self, result: str, name: str, *arguments: str) -> str:
        """Call an LLVM intrinsic or a C function. Each argument starts with its type."""
        self.declarations.add(f"declare {result} @{name}({', '.join(typed.split()[0] for typed in arguments)})")
        exactly = "" if name.startswith("llvm.") else " nobuiltin"  # LLVM's own versions may round otherwise
        return self.let(f"call {result} @{name}({', '.join(arguments)}){exactly}")

    def resize(self, code: str, old: int, new: int, grow: str = "sext") -> str:
        return code if old == new else self.let(f"{grow if new > old else 'trunc'} i{old} {code} to i{new}")

    def cell(self, of: str | None = None) -> str:
        """A local variable, which LLVM will keep in a register."""
        name = f"%c{next(self.numbers)}"
        self.entry.lines.append(f"{name} = alloca {of or self.word}")
        return name

    def load(self, pointer: str, is_constant: bool = False) -> str:
        return self.let(f"load {self.word}, ptr {pointer}, align 8{', !invariant.load !{}' if is_constant else ''}")

    def constant_at(self, numbers: tuple[int, ...], index: str) -> str:
        """One of some numbers, which are laid out among the constants."""
        if numbers not in self.tables:
            self.tables[numbers] = None, ARENA_WORDS + len(self.constants)
            self.constants += numbers
        return self.load(self.address(index, self.address(self.tables[numbers][1])), is_constant=True)

    def store(self, word: object, pointer: str) -> None:
        self.emit(f"store {self.word} {word}, ptr {pointer}, align 8")

    def address(self, offset: object, base: str = "%memory") -> str:
        return self.let(f"getelementptr inbounds {self.word}, ptr {base}, {self.word} {offset}")

    def allocate(self, words: object) -> str:
        """The offset of fresh memory."""
        start = self.load(self._top)
        self.require(self.op("icmp ule", words, self.op("sub", ARENA_WORDS, start)), Cause.MEMORY)
        self.store(self.op("add", start, words), self._top)
        return start

    def burn_fuel(self) -> None:
        left = self.let(f"sub i64 {self.let(f'load i64, ptr {self._fuel}')}, 1")
        self.emit(f"store i64 {left}, ptr {self._fuel}")
        self.require(self.let(f"icmp ne i64 {left}, 0"), Cause.ENDLESS)

    def integer(self, value: Value) -> str:
        """The word for an int or a bool."""
        if isinstance(value, Known) and isinstance(value.value, int):
            if not computes_as_int(type(value.value)):
                self.refuse(unlike_built_in(type(value.value)))
            if value.value.bit_length() >= self.width:
                raise TooNarrow
            return str(value.value + 0)
        if isinstance(value, Num) and value.type is not float:
            return value.code if value.type is int else self.resize(value.code, 1, self.width, "zext")
        return self.trap()

    def require(self, condition: str, cause: Cause = Cause.RAISES, error: type[Exception] | None = None) -> None:
        """Trap unless `condition` holds. If Python is sure to raise `error` otherwise, a handler may catch it."""
        here, failed, passed = self.block, self.new_block(), self.new_block()
        here.end = f"br i1 {condition}, label %{passed.label}, label %{failed.label}, !prof !0"
        self.block = failed
        if error and self.catches(error):
            variables, self.variables = self.variables, dict(self.variables)
            with suppress(Dead):
                self.throw(error)
            self.variables = variables
        else:
            self._give_back(cause)
        self.block = passed

    def sure(self, error: type[Exception]) -> type[Exception] | None:
        """The exception of an operation, if it is the user's own. The prelude's may stand for something else."""
        return None if self.in_prelude else error

    def trap(self, cause: Cause = Cause.RAISES) -> NoReturn:
        self._give_back(cause)
        raise Dead

    def catches(self, error: type[Exception]) -> Handler | None:
        """The handler for an exception here. A generator that is run ahead of its consumer has none outside it."""
        handler = next((each for each in self.handlers if set(each.classes) & set(error.__mro__)), None)
        return handler if handler and all(begun < handler.begun for _, begun in self.early) else None

    def throw(self, error: type[Exception]) -> NoReturn:
        """Jump to the handler for an exception that Python is sure to raise here, or else trap."""
        handler = self.catches(error) or self.trap()
        self._must_be_in_order(handler.begun)
        self.effects, self.oldest_effect = self.effects + 1, -1
        handler.jump()

    @contextmanager
    def handling(self, handlers: tuple[Handler, ...]) -> Iterator[None]:
        """Write code whose exceptions meet these handlers."""
        saved, self.handlers = (self.handlers, self.tries), handlers
        self.tries = [*self.tries, *(each.begun for each in handlers)]
        try:
            yield
        finally:
            self.handlers, self.tries = saved

    def refuse(self, problem: str) -> NoReturn:
        raise Refusal(self.place, problem)

    def inline(self, function: Any, *arguments: Value) -> Value:
        """Write out a call to a Python function."""
        return self.apply(Known(function), arguments, {})

    def settled(self, write: Callable[[], Value]) -> Value:
        """Write out a rule. While that learns something, the pass is void, so write the rule again in its place.

        Most lessons show only once the one before is learnt. This way each costs one rule, and not a whole pass.
        """
        hints, start = self.hints, (self.block, self.size, self.recursions, self.place)
        variables = dict(self.variables)
        while hints.passes > _PLAIN_PASSES and hints.rewrites < _MOST_REWRITES:
            changes = hints.changes
            try:
                result = write()
            except (Dead, Refusal):
                if hints.changes == changes:
                    raise
            else:
                if hints.changes == changes:
                    return result
            hints.rewrites += 1
            (self.block, self.size, self.recursions, self.place), self.variables = start, dict(variables)
        return write()

    @property
    def may_guess(self) -> bool:
        """Whether code for this line may rest on a guess. One that fails traps, and the line is then doubted."""
        return self.place not in self._doubted

    @property
    def in_prelude(self) -> bool:
        """Whether the function being inlined is the compiler's own."""
        return self.frame.is_prelude

    @property
    def in_recursion(self) -> bool:
        """Whether this is the user's code, in a function that calls itself."""
        return not self.in_prelude and any(self.hints.holds("recursive", step) for step in self.frame.site[-4:])

    def name(self, node: Any) -> object:
        """What stands for a piece of syntax in a site."""
        return self.hints.names.get(id(node)) or id(node)

    def at(self, node: Any) -> "_At":
        """Note the piece of syntax being worked on."""
        return _At(self, node)

    @contextmanager
    def within(self, frame: Frame, site: Site) -> Iterator[None]:
        saved = self.frame, self.site, self.place
        self.frame, self.site = frame, site
        try:
            yield
        finally:
            self.frame, self.site, self.place = saved

    def body(self) -> str:
        return "\n".join("\n  ".join([f"{block.label}:", *block.lines, block.end]) for block in self.blocks)

    def _must_be_in_order(self, since: int) -> None:
        """Whether a loop over a set raises an exception before it stops, and how far it gets, depends on its order."""
        if any(shuffle.begun > since for shuffle in self.shuffles):
            self.refuse(UNORDERED)

    def _give_back(self, cause: Cause) -> None:
        if self.tries and cause is Cause.RAISES and not self.in_prelude:
            self._must_be_in_order(min(self.tries))
        cause = Cause.UNCAUGHT if self.tries and cause is Cause.RAISES else cause
        self.effects += 1
        if cause not in (Cause.OVERFLOW, Cause.MEMORY, Cause.GUESS, Cause.REUSED):  # Python goes on after these
            self.oldest_effect = -1
        self.block.end = f"ret i64 {FIRST_TRAP - self.traps.setdefault((cause, self.place), len(self.traps))}"


class _At:
    """The context manager of `Context.at`. It is entered for every node in every pass, and a generator is slower."""

    def __init__(self, cx: Context, node: Any) -> None:
        self._cx, self._node, self._saved = cx, node, (cx.site, cx.place)

    def __enter__(self) -> None:
        checkpoint()
        cx, frame = self._cx, self._cx.frame
        cx.site = (*frame.site, cx.name(self._node))
        if not frame.is_prelude:
            cx.place = Place(cx.place.rule, file_of(frame.function), self._node.lineno)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        cx = self._cx
        if isinstance(error, Exception) and not isinstance(error, Dead) and cx.failure[0] is not error:
            cx.failure = error, cx.place
        cx.site, cx.place = self._saved


def folded(cx: Context, function: Callable[..., Any], /, *values: Value, **named: Value) -> Known:
    """Let Python itself apply a pure function to known values."""
    given: Any = values, named
    arguments, keywords = [each.value for each in given[0]], {name: each.value for name, each in given[1].items()}
    try:
        return Known(function(*arguments, **keywords))
    except Exception as error:
        if cx.sure(type(error)) in (IndexError, KeyError, ValueError, ZeroDivisionError):
            cx.throw(type(error))
        cx.trap()
