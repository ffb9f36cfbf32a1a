"""Retrograde analysis: exact values on a graph with cycles, where endless play is worth 0.

Both engines run this code, one over lists and the other compiled over raw arrays. So it allocates nothing, and only
ever indexes a sequence. The work is linear in the edges, apart from sorting the moves that leave a component.
"""

from typing import Any, NamedTuple

UNSEEN = -1  # a component number
DONE = -1  # a count of open moves


class Graph(NamedTuple):
    """The edges of node n are first[n] up to first[n + 1]. A node without edges already has its value and plies.

    Any other node starts with 0 for both, or with the worth of a move that has been left out and leads to no node here.
    Its plies are then at least 1.
    """

    nodes: int
    rewarded: int  # 1 when `reward` is filled in
    first: Any  # nodes + 1
    target: Any  # by edge: twice the node it reaches, plus 1 if the same player moves again
    reward: Any  # by edge
    value: Any  # by node, for its player to move
    plies: Any  # by node


class Work(NamedTuple):
    """Scratch space, all zero at the start, with one item a node except where noted."""

    stop: Any  # one item: another thread sets it to end the analysis early
    first: Any  # nodes + 2: as in Graph, for the reversed edges
    source: Any  # by edge: as `target` in Graph
    component: Any
    members: Any  # nodes, grouped by component, each after every component that it can reach
    open_moves: Any
    heap: Any
    queue: Any


def analyse(graph: Graph, work: Work) -> int:
    """Fill in every value and its plies. Returns -1, or else an edge that earns a reward on a cycle."""
    reverse_edges(graph, work)
    if graph.rewarded:
        count = find_components(graph, work)
    else:  # without rewards, all unfinished nodes can be treated as one component
        count = 0
        for node in range(graph.nodes):
            if graph.first[node] < graph.first[node + 1]:
                work.component[node], work.members[count] = graph.nodes, node
                count += 1
    start = 0
    while start < count and not work.stop[0]:
        end = start + 1
        while end < count and work.component[work.members[end]] == work.component[work.members[start]]:
            end += 1
        culprit = settle(graph, work, start, end)
        if culprit >= 0:
            return culprit
        start = end
    return -1


def reverse_edges(graph: Graph, work: Work) -> None:
    """List the edges into each node, by a counting sort."""
    for edge in range(graph.first[graph.nodes]):
        if work.stop[0]:
            return
        work.first[(graph.target[edge] >> 1) + 2] += 1
    for node in range(graph.nodes):
        work.first[node + 2] += work.first[node + 1]
    for node in range(graph.nodes):
        if work.stop[0]:
            return
        for edge in range(graph.first[node], graph.first[node + 1]):
            after = graph.target[edge] >> 1
            work.source[work.first[after + 1]] = 2 * node + (graph.target[edge] & 1)
            work.first[after + 1] += 1


def settle(graph: Graph, work: Work, start: int, end: int) -> int:
    """Solve the component members[start:end], given the values of the nodes outside it that its moves reach.

    Results spread backwards from those exits: the largest absolute value first, and among equals the fewest plies. So
    the first win offered to a node is its best, and the last loss offered is its smallest and slowest.
    """
    exits = 0
    for place in range(start, end):
        if work.stop[0]:
            return -1
        node = work.members[place]
        culprit = note_best_exit(graph, work, node)
        if culprit >= 0:
            return culprit
        if graph.value[node] != 0:
            work.heap[exits] = node
            exits += 1
    for place in range(exits // 2 - 1, -1, -1):
        sift_down(graph, work.heap, place, exits)

    # `offer` overwrites the values that the heap is ordered by, so the heap is sorted in full before the first offer.
    for left in range(exits - 1, 0, -1):
        if work.stop[0]:
            return -1
        work.heap[0], work.heap[left] = work.heap[left], work.heap[0]
        sift_down(graph, work.heap, 0, left)

    head = tail = 0
    while (exits or head < tail) and not work.stop[0]:
        if exits and work.open_moves[work.heap[exits - 1]] == DONE:
            exits -= 1
        elif exits and (head == tail or not precedes(graph, work.queue[head], work.heap[exits - 1])):
            exits -= 1
            node = work.heap[exits]
            tail = offer(graph, work, node, graph.value[node], graph.plies[node], tail)
        else:
            node = work.queue[head]
            head += 1
            for edge in range(work.first[node], work.first[node + 1]):
                parent = work.source[edge] >> 1
                if work.open_moves[parent] > 0:
                    value = graph.value[node] if work.source[edge] & 1 else -graph.value[node]
                    tail = offer(graph, work, parent, value, graph.plies[node] + 1, tail)

    for place in range(start, end):
        node = work.members[place]
        if work.open_moves[node] != DONE:  # neither side can force a gain
            graph.value[node], graph.plies[node], work.open_moves[node] = 0, 0, DONE
    return -1


def note_best_exit(graph: Graph, work: Work, node: int) -> int:
    """Put the node's best move out of its component in its value and plies, and count its open moves."""
    inside, found = 0, graph.plies[node] > 0
    for edge in range(graph.first[node], graph.first[node + 1]):
        after = graph.target[edge] >> 1
        if work.component[after] == work.component[node]:
            if graph.rewarded and graph.reward[edge] != 0:
                return edge
            inside += 1
            continue
        value = graph.value[after] if graph.target[edge] & 1 else -graph.value[after]
        if graph.rewarded:
            value = graph.reward[edge] + value
        plies = graph.plies[after] + 1
        sooner = plies < graph.plies[node] if value > 0 else plies > graph.plies[node]
        if not found or value > graph.value[node] or (value == graph.value[node] and sooner):
            graph.value[node], graph.plies[node], found = value, plies, True
    if graph.rewarded and not inside:
        graph.plies[node] = 0  # with rewards, plies serve only to find the way off a cycle
    work.open_moves[node] = inside + (1 if found else 0)
    return -1


def offer(graph: Graph, work: Work, node: int, value: Any, plies: int, tail: int) -> int:
    """One of the node's open moves is worth `value`. Queue the node if that decides it; return the queue's end."""
    work.open_moves[node] -= 1
    if value < 0 and work.open_moves[node] > 0:
        return tail
    graph.value[node], graph.plies[node], work.open_moves[node] = value, plies, DONE
    work.queue[tail] = node
    return tail + 1


def precedes(graph: Graph, one: int, other: int) -> Any:
    """Whether one node's result spreads before the other's."""
    stake, other_stake = abs(graph.value[one]), abs(graph.value[other])
    return stake > other_stake or (stake == other_stake and graph.plies[one] < graph.plies[other])


def sift_down(graph: Graph, heap: Any, place: int, size: int) -> None:
    """Restore the heap below `place`, with the node that precedes all others on top."""
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and precedes(graph, heap[child + 1], heap[child]):
            child += 1
        if not precedes(graph, heap[child], heap[place]):
            return
        heap[place], heap[child] = heap[child], heap[place]
        place = child


def find_components(graph: Graph, work: Work) -> int:
    """Group the nodes that have edges into strongly connected components (Kosaraju), and count those nodes."""
    stack, finished, followed = work.heap, work.queue, work.open_moves
    count = 0
    for root in range(graph.nodes):  # first, the order in which a search of the reversed edges finishes
        if work.component[root] == UNSEEN:
            continue
        work.component[root], stack[0], depth = UNSEEN, root, 1
        while depth and not work.stop[0]:
            node = stack[depth - 1]
            edge = work.first[node] + followed[node]
            if edge == work.first[node + 1]:
                finished[count], followed[node] = node, 0
                count, depth = count + 1, depth - 1
                continue
            followed[node] += 1
            parent = work.source[edge] >> 1
            if work.component[parent] != UNSEEN:
                work.component[parent], stack[depth] = UNSEEN, parent
                depth += 1
    head = tail = 0
    for place in range(count - 1, -1, -1):  # then, last finished first, all that each node reaches
        root = finished[place]
        if work.component[root] != UNSEEN:
            continue
        work.component[root] = root
        if graph.first[root] < graph.first[root + 1]:
            work.members[tail] = root
            tail += 1
        while head < tail and not work.stop[0]:
            node = work.members[head]
            head += 1
            for edge in range(graph.first[node], graph.first[node + 1]):
                after = graph.target[edge] >> 1
                if work.component[after] == UNSEEN:
                    work.component[after], work.members[tail] = root, after
                    tail += 1
    return tail
