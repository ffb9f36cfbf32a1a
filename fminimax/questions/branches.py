"""A strategy as a tree for people to read. Each branch is a reply of the opponent, with the plan's answer to it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from toolz import groupby

from fminimax.core import naming, rules
from fminimax.core.phrases import in_words
from fminimax.game import Game, Value
from fminimax.questions.plans import Turn, following
from fminimax.results import Verdict


@dataclass
class Branch:
    """A line of the outline, and a card in the picture.

    replies: the names of the opponent's move, and of those that are symmetric to it. The root has none.
    answers: the names of the plan's moves after it. With extra turns there may be none, or several.
    states:  the state before the reply, after it, and after the answers.
    points:  the lead of the plan's player so far.
    result:  for the plan's player, with the points on the way, if the game is over.
    same_as: the earlier branch that ends at the same position, up to symmetry.
    number:  0 unless some later branch is the same as this one.
    is_cut:  whether it has branches that are left out.
    """

    replies: list[str]
    answers: list[str]
    states: tuple[Any, Any, Any]
    points: Value
    is_own: bool  # whether the plan's player has the turn at its end
    result: Value | None
    same_as: "Branch | None" = None
    number: int = 0
    is_cut: bool = False
    branches: list["Branch"] = field(default_factory=list)

    @property
    def ending(self) -> str:
        """Why no branch follows, if none does."""
        if self.result is not None:
            return in_words(Verdict(self.result, 0)).removeprefix("a ")
        if self.same_as:
            return f"as in [{self.same_as.number}]"
        return "and so on" if self.is_cut else "for ever" if self.is_own else ""

    def walk(self) -> Iterator[tuple["Branch", tuple[bool, ...]]]:
        """The tree from the top. With each branch: whether it, and each above it but the root, is its parent's last."""
        pending = [(self, tuple[bool, ...]())]
        while pending:
            branch, lasts = pending.pop()
            yield branch, lasts
            pending += [(each, (*lasts, each is branch.branches[-1])) for each in reversed(branch.branches)]


def branches(game: Game[Any, Any], plan: Mapping[Any, Any], start: Turn, depth: int | None, most: int) -> Branch:
    """The tree to `depth` replies or, without one, as many whole levels as have `most` branches, and one at least."""

    def answered(replies: list[str], before: Any, turn: Turn, points: Value) -> Branch:
        first, answers = turn[0], dict[Any, str]()
        while (outcome := rules.outcome(game, turn[0])) is None and turn[1] and turn[0] not in answers:
            edge = rules.edge(game, turn[0], plan[turn[0]])
            answers[turn[0]] = naming.move_text(game, turn[0], edge.move)
            turn, points = following(turn, edge), points + edge.reward
        result = None if outcome is None else points + (outcome if turn[1] else -outcome)
        return Branch(replies, list(answers.values()), (before, first, turn[0]), points, turn[1], result)

    def below(branch: Branch) -> list[Branch]:
        state = branch.states[-1]
        alike = groupby(lambda edge: (rules.representative(game, edge.after), *edge[2:]), rules.edges(game, state))
        names = ([naming.move_text(game, state, edge.move) for edge in edges] for edges in alike.values())
        return [
            answered(replies, state, following((state, False), edge), branch.points - edge.reward)
            for replies, (edge, *_) in zip(names, alike.values(), strict=True)
        ]

    root = answered([], start[0], start, 0)
    level, firsts, count, replies = [root], dict[Any, Branch](), 1, 0
    while level:
        unfinished = [branch for branch in level if branch.result is None and not branch.is_own]
        for branch in unfinished:
            first = firsts.setdefault(rules.representative(game, branch.states[-1]), branch)
            branch.same_as = None if first is branch else first
        open_ends = [branch for branch in unfinished if not branch.same_as]
        rows = [] if replies == depth else [below(branch) for branch in open_ends]
        count, replies = count + sum(map(len, rows)), replies + 1
        if depth is None and count > most and replies > 1:
            rows = []
        for index, branch in enumerate(open_ends):
            branch.branches, branch.is_cut = rows[index] if rows else [], not rows
        level = [branch for row in rows for branch in row]
    return _numbered(root)


def outline(root: Branch) -> Iterator[str]:
    """A line for each branch."""
    for branch, lasts in root.walk():
        indent = "".join("   " if last else "│  " for last in lasts[:-1])
        fork = "" if not lasts else "└─ " if lasts[-1] else "├─ "
        reply, *images = branch.replies or [""]
        words = [f"if {reply}" + (f" (or likewise {naming.shortened(images, 8)})" if images else "")] * bool(reply)
        words += [f"play {naming.shortened(branch.answers)}"] * bool(branch.answers)
        ending = f": {branch.ending}" if branch.ending else ""
        yield f"{indent}{fork}{', '.join(words) or 'start'}{ending}" + f"  [{branch.number}]" * bool(branch.number)


def _numbered(root: Branch) -> Branch:
    """Number the branches that others refer to, from the top. One that is cut has nothing to refer to."""
    every = [branch for branch, _ in root.walk()]
    for branch in every:
        if branch.same_as and branch.same_as.is_cut:
            branch.same_as, branch.is_cut = None, True
    wanted = {id(branch.same_as) for branch in every}
    for number, branch in enumerate((branch for branch in every if id(branch) in wanted), 1):
        branch.number = number
    return root
