"""Games made from generated graphs."""

from dataclasses import replace
from fractions import Fraction

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from fminimax import LOSS, Game

INTS = st.integers(-3, 3)
REALS = INTS | st.sampled_from([0.1, 0.2, -0.3, 1e-9, 2.5, Fraction(1, 3), -(2**63), 2**53 + 1, 2**53])


def graph_game(outcomes, edges, rewarded=False, **fields):
    """States are node numbers. outcomes[n] is None or a number, and edges[n] holds (after, again, reward)."""
    return Game(
        initial=0,
        moves=lambda node: range(len(edges[node])),
        play=lambda node, move: edges[node][move][0],
        outcome=lambda node: outcomes[node],
        again=lambda node, move, after: edges[node][move][1],
        reward=(lambda node, move, after: edges[node][move][2]) if rewarded else None,
        **fields,
    )


@st.composite
def graphs(draw, *, cycles=False, values=INTS, rewards=None, most_nodes=12):
    """(outcomes, edges). Without `cycles`, every edge leads to a higher node."""
    nodes = draw(st.integers(1, most_nodes))
    outcomes, edges = [], []
    for node in range(nodes):
        if (node == nodes - 1 and not cycles) or draw(st.integers(0, 3)) == 3:
            outcomes.append(draw(values))
            edges.append(())
            continue
        after = st.integers(0 if cycles else node + 1, nodes - 1)
        edge = st.tuples(after, st.sampled_from([False, False, True]), st.just(0) if rewards is None else rewards)
        outcomes.append(None)
        edges.append(tuple(draw(st.lists(edge, min_size=1, max_size=4))))
    return tuple(outcomes), tuple(edges)


def impartial_games(most_nodes=7):
    """Games in which turns alternate, and whoever cannot move loses."""
    found = graphs(values=st.just(-1), most_nodes=most_nodes)
    return found.map(lambda parts: replace(graph_game(*parts), again=None))


def examples(strategy, count, tries=None):
    """Exactly `count` different examples, the same ones in every run."""
    found = {}

    @settings(max_examples=tries or 3 * count // 2, phases=[Phase.generate])
    @given(strategy)
    def collect(example):
        found[example] = None

    collect()
    assert len(found) >= count
    return list(found)[-count:]


def side_by_side(many):
    """One graph that holds all of `many`, so that a single compilation serves them all."""
    outcomes, edges = [], []
    for own_outcomes, own_edges in many:
        offset = len(outcomes)
        outcomes += own_outcomes
        edges += [tuple((after + offset, again, reward) for after, again, reward in row) for row in own_edges]
    return tuple(outcomes), tuple(edges)


def race(ring):
    """A take-away game in which a player may also pass, by moving a token round a ring."""
    return Game(
        initial=(16, 0, True),
        moves=lambda state: (0, -1, -7, 1, 2) if state[2] else (0, -1, -7),
        play=lambda state, move: (state[0] - max(move, 0), (state[1] + min(move, 0)) % ring, not state[2]),
        outcome=lambda state: LOSS if state[0] <= 0 else None,
    )
