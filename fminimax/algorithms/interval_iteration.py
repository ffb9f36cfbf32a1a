"""Interval iteration: the loops that value a graph with chance. `algorithms.chance` decides when to run each.

Both engines run this code, one over lists and the other compiled over raw arrays. So it allocates nothing, and only
ever indexes a sequence. It has no `:=`, which Numba cannot follow here.

Each node has two ceilings: the most that its player to move can expect, and the most that the other can. The value
lies between the first and minus the second. A sweep lowers each ceiling to what the node's moves allow. Every sum is
rounded up, so a ceiling is true at all times. Every step is monotone, so the ceilings at which the sweeps come to rest
do not depend on their order, and threads can share a sweep.
"""

from math import inf
from typing import Any, NamedTuple

# The tasks of `perform`.
ARRANGE, SETTLE_EASY, SURVEY, CAP, RESET, SWEEP, BEGIN_TRIAL, RAISE_TRIAL, DEFLATE, WIDEST_GAP, HIGHEST = range(11)
CHOOSE_VALUES, FIND_FREE, RANK = range(11, 14)
# The items of `Work.dials`. The first two are set by the caller, and the others describe the component at hand.
GRID, ERROR, STEP, SCALE, EXIT_GAP, INNER_REWARD = range(6)
DIALS = 6

CHOICE = -1  # in place of a distribution
UNRANKED = (1 << 31) - 1
ULP = 2.0**-52

_LARGEST_EASY = 4096  # nodes
_LOOSE = 1024  # steps of rounding: a component that widens the gap of its exits by more may hold endless play


class Graph(NamedTuple):
    """The first four are as in `retrograde.Graph`. A node without edges already has its ceilings, value and rank."""

    rewarded: int
    first: Any
    target: Any
    reward: Any
    distribution: Any  # by node: CHOICE, or where the probabilities of its edges begin
    probability: Any
    ceiling: Any  # two a node: for its player to move, and for the other. They begin at infinity.
    value: Any  # by node
    rank: Any  # by node: see `find_free` and `rank_by_progress`. It begins as UNRANKED.


class Work(NamedTuple):
    """`members` and `component` are as `retrograde.find_components` leaves them. A place is an index of `members`."""

    members: Any
    component: Any
    trial: Any  # two a node
    dials: Any


def perform(graph: Graph, work: Work, task: int, start: int, end: int, effort: int) -> float:
    """Do a task on the members from `start` to `end`. `effort` is the most passes, or for SETTLE_EASY, node visits."""
    if task == ARRANGE:
        return arrange(work, end, effort)
    if task == SETTLE_EASY:
        return settle_easy(graph, work, start, end, effort)
    if task == SURVEY:
        return survey(graph, work, start, end)
    if task == SWEEP:
        return sweep(graph, work, start, end, effort)
    if task == RAISE_TRIAL:
        return raise_trial(graph, work, start, end)
    if task == CHOOSE_VALUES:
        return choose_values(graph, work, start, end)
    if task == FIND_FREE:
        return find_free(graph, work, start, end)
    if task == RANK:
        return rank_by_progress(graph, work, start, end)
    return each_ceiling(graph, work, task, start, end)


def arrange(work: Work, count: int, nodes: int) -> int:
    """Put each component's members in falling order of their numbers: the farthest from the root is swept first."""
    cursor = work.trial
    for place in range(count - 1, -1, -1):
        cursor[work.component[work.members[place]]] = place + 1
    for node in range(nodes - 1, -1, -1):
        if cursor[work.component[node]]:
            work.members[int(cursor[work.component[node]]) - 1] = node
            cursor[work.component[node]] += 1
    return 0


def settle_easy(graph: Graph, work: Work, start: int, count: int, effort: int) -> int:
    """Settle one component after another for as long as sweeps alone do so quickly. Returns the place reached."""
    while start < count and effort > 0:
        end = survey(graph, work, start, count)
        if end - start > _LARGEST_EASY or work.dials[INNER_REWARD] > 0:
            break
        each_ceiling(graph, work, CAP, start, end)
        is_falling = True
        while is_falling and effort > 0:
            effort -= end - start
            is_falling = sweep(graph, work, start, end, 1) > 0 and work.dials[INNER_REWARD] >= 0
        if is_falling or is_loose(work.dials, each_ceiling(graph, work, WIDEST_GAP, start, end)):
            break
        start = end
    return start


def survey(graph: Graph, work: Work, start: int, count: int) -> int:
    """Set the dials for the component at `start`, and return its end.

    SCALE is the most that either player gets from an exit, which is a move out of the component. INNER_REWARD is the
    size of the largest reward of the other moves, or -1 if there are none. Sums are rounded to multiples of STEP.
    """
    end, component, scale, gap, inner = start, work.component[work.members[start]], 0.0, 0.0, -1.0
    while end < count and work.component[work.members[end]] == component:
        node, end = work.members[end], end + 1
        for edge in range(graph.first[node], graph.first[node + 1]):
            target, reward = graph.target[edge], graph.reward[edge] if graph.rewarded else 0.0
            if work.component[target >> 1] == component:
                inner = max(inner, abs(reward))
            else:
                own, other = graph.ceiling[target ^ 1], graph.ceiling[target]
                scale, gap = (
                    max(scale, (max(own, other) + abs(reward)) * (1 + 4 * ULP * (reward != 0))),
                    max(gap, own + other),
                )
    work.dials[SCALE], work.dials[EXIT_GAP], work.dials[INNER_REWARD] = scale, gap, inner
    work.dials[STEP] = work.dials[GRID] if inner >= 0 else 0.0
    return end


def is_loose(dials: Any, gap: float) -> Any:
    """Whether a gap in the component at hand is wider than its exits and rounding are likely to explain."""
    return dials[INNER_REWARD] >= 0 and gap > dials[EXIT_GAP] + _LOOSE * (dials[STEP] + 8 * ULP * dials[SCALE])


def sweep(graph: Graph, work: Work, start: int, end: int, passes: int) -> float:
    """Lower the ceilings, `passes` times or until they rest. Returns how far they fell in all."""
    first, target, ceiling, probability = graph.first, graph.target, graph.ceiling, graph.probability
    scale, step, fallen = work.dials[SCALE], work.dials[STEP], 0.0
    fuzz = ULP * (scale + max(work.dials[INNER_REWARD], 0.0))  # covers the rounding of one product or sum
    rounder = 1.5 * step / ULP  # adding this and taking it away again rounds to a multiple of `step`
    for _ in range(passes):
        fell = 0.0
        for place in range(start, end):
            node = work.members[place]
            edges, odds = range(first[node], first[node + 1]), graph.distribution[node]
            own, other, own_sum, other_sum = -inf, inf if odds == CHOICE else -inf, 0.0, 0.0
            for edge in edges:
                mine, theirs = ceiling[target[edge] ^ 1], ceiling[target[edge]]
                if graph.rewarded and graph.reward[edge] != 0:
                    mine, theirs = mine + graph.reward[edge] + 2 * fuzz, theirs - graph.reward[edge] + 2 * fuzz
                if odds == CHOICE:
                    own, other = max(own, mine), min(other, theirs)
                else:
                    own, other, weight = max(own, mine), max(other, theirs), probability[odds + edge - first[node]]
                    own_sum, other_sum = own_sum + weight * mine, other_sum + weight * theirs
            if odds != CHOICE:
                slack = (first[node + 1] - first[node] + 4) * fuzz + step / 2
                own, other = (
                    min(own, own_sum + slack + rounder - rounder),
                    min(other, other_sum + slack + rounder - rounder),
                )
            was_own, was_other = ceiling[2 * node], ceiling[2 * node + 1]
            own, other = min(was_own, max(own, -scale)), min(was_other, max(other, -scale))
            ceiling[2 * node], ceiling[2 * node + 1] = own, other
            fell += (was_own - own) + (was_other - other)
        if fell == 0:
            break
        fallen += fell
    return fallen


def raise_trial(graph: Graph, work: Work, start: int, end: int) -> float:
    """One pass towards the ceilings that allow for endless play. Returns the number of trial values that rose.

    Ceilings can hold each other up round a cycle, although staying on it for ever is worth 0. So trial values rise
    from 0, in a game where chance does all that it can for the player concerned. Once they rest, the opponent can make
    sure that play goes on for ever or reaches a ceiling no higher than the trial value. That is then a ceiling too.
    """
    risen, fuzz = 0, 2 * ULP * (work.dials[SCALE] + work.dials[INNER_REWARD])
    for place in range(start, end):
        node = work.members[place]
        for side in range(2):
            is_opposed = side == 1 and graph.distribution[node] == CHOICE
            level = inf if is_opposed else -inf
            for edge in range(graph.first[node], graph.first[node + 1]):
                after, reward = graph.target[edge] ^ 1 ^ side, graph.reward[edge] if graph.rewarded else 0.0
                if reward != 0:
                    worth = graph.ceiling[after] + (-reward if side else reward) + fuzz
                else:
                    is_inside = work.component[after >> 1] == work.component[node]
                    worth = work.trial[after] if is_inside else graph.ceiling[after]
                level = min(level, worth) if is_opposed else max(level, worth)
            level = min(level, graph.ceiling[2 * node + side])
            if level > work.trial[2 * node + side]:
                work.trial[2 * node + side], risen = level, risen + 1
    return risen


def each_ceiling(graph: Graph, work: Work, task: int, start: int, end: int) -> float:
    """The tasks that look at no edge. DEFLATE returns how far the ceilings fell."""
    result, ceiling, scale = 0.0, graph.ceiling, work.dials[SCALE]
    for place in range(start, end):
        for at in range(2 * work.members[place], 2 * work.members[place] + 2):
            if task == CAP:
                ceiling[at] = min(ceiling[at], scale)
            elif task == RESET:
                ceiling[at] = scale
            elif task == BEGIN_TRIAL:
                work.trial[at] = min(ceiling[at], 0.0)
            elif task == DEFLATE:
                ceiling[at], result = work.trial[at], result + (ceiling[at] - work.trial[at])
            else:
                result = max(result, ceiling[at] + ceiling[at ^ 1] if task == WIDEST_GAP else ceiling[at])
    return result


def choose_values(graph: Graph, work: Work, start: int, end: int) -> float:
    """Give each node a whole number if one lies between its bounds, and else their middle. Returns the worst error."""
    error = 0.0
    for place in range(start, end):
        node = work.members[place]
        low, high = -graph.ceiling[2 * node + 1], graph.ceiling[2 * node]
        middle = low / 2 + high / 2
        whole = middle + 1.5 / ULP - 1.5 / ULP
        value = whole if low <= whole <= high else middle
        graph.value[node], error = value, max(error, max(high - value, value - low) * (1 + 2 * ULP))
    return error


def find_free(graph: Graph, work: Work, start: int, end: int) -> float:
    """Give the rank 0 to nodes from which no choice among best moves goes round for ever. Returns how many it found."""
    found = 0
    for place in range(start, end):
        node = work.members[place]
        if graph.rank[node] == UNRANKED:
            some, every = False, True
            for edge in range(graph.first[node], graph.first[node + 1]):
                if keeps_value(graph, work, node, edge):
                    leads_on = graph.rank[graph.target[edge] >> 1] == 0 or is_progress(graph, work, node, edge)
                    some, every = some or leads_on, every and leads_on
            if abs(graph.value[node]) <= work.dials[ERROR] or (every if graph.distribution[node] == CHOICE else some):
                graph.rank[node], found = 0, found + 1
    return found


def rank_by_progress(graph: Graph, work: Work, start: int, end: int) -> float:
    """Rank the other nodes by the best moves that the player ahead needs to reach a free one. Returns how many fell.

    That player earns the value by always moving to a lower rank.
    """
    fallen = 0
    for place in range(start, end):
        node = work.members[place]
        if graph.rank[node]:
            delays = graph.distribution[node] == CHOICE and graph.value[node] < 0
            rank = 0 if delays else UNRANKED
            for edge in range(graph.first[node], graph.first[node + 1]):
                if keeps_value(graph, work, node, edge):
                    after = graph.rank[graph.target[edge] >> 1]
                    rank = max(rank, after) if delays else min(rank, after)
            if rank < graph.rank[node] - 1:
                graph.rank[node], fallen = rank + 1, fallen + 1
    return fallen


def keeps_value(graph: Graph, work: Work, node: int, edge: int) -> Any:
    """Whether a move may be a best one, given the error. A move of chance must be no worse for the player ahead."""
    worth = graph.value[graph.target[edge] >> 1]
    worth = (graph.reward[edge] if graph.rewarded else 0.0) + (worth if graph.target[edge] & 1 else -worth)
    if graph.distribution[node] != CHOICE and graph.value[node] < 0:
        return worth <= graph.value[node] + 2 * work.dials[ERROR]
    return worth >= graph.value[node] - 2 * work.dials[ERROR]


def is_progress(graph: Graph, work: Work, node: int, edge: int) -> Any:
    """Whether a move leaves its component or earns a reward."""
    is_exit = work.component[graph.target[edge] >> 1] != work.component[node]
    return is_exit or (graph.rewarded != 0 and graph.reward[edge] != 0)
