"""A deque that a rule makes. It is the list `_items`, and the list `_changes`, whose one item counts its changes."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from fminimax.compiler.prelude.primitives import empty


def deque_of(source: Any = ()) -> Any:
    queue = empty(deque)
    queue._items.extend(source)
    queue._changes.append(0)
    return queue


def _changing(queue: Any) -> Any:
    queue._changes[0] += 1
    return queue._items


def append(queue: Any, new: Any) -> None:
    _changing(queue).append(new)


def appendleft(queue: Any, new: Any) -> None:
    _changing(queue).insert(0, new)


def extend(queue: Any, more: Any) -> None:
    for new in tuple(more) if isinstance(more, deque) else more:
        append(queue, new)


def pop(queue: Any) -> Any:
    return _changing(queue).pop()


def popleft(queue: Any) -> Any:
    return _changing(queue).pop(0)


def item(queue: Any, at: Any) -> Any:
    return queue._items[at]


def each_item(queue: Any) -> Iterator[Any]:
    changes = queue._changes[0]
    for each in queue._items:
        yield each
        if queue._changes[0] != changes:
            raise RuntimeError
