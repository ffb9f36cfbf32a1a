"""Sets, which are sequences without repeats and without a known order."""

from typing import Any

from fminimax.compiler.prelude import lists
from fminimax.compiler.prelude.folds import all_of
from fminimax.compiler.prelude.primitives import (
    ahead,
    any_order,
    arbitrary,
    before_adding,
    empty_set,
    hashed,
    in_some_order,
    is_within,
    masked,
    pop_last,
    push,
    put_at,
    quietly,
    throw,
    without_twins,
)


def set_of(items: Any = ()) -> Any:
    members = empty_set()
    for item in any_order(items):
        add(members, item)
    return members


def add(members: Any, item: Any) -> None:
    if hashed(item) not in before_adding(members, item):
        push(members, item)


def update(members: Any, *sources: Any) -> None:
    for source in sources:
        for item in any_order(source):
            add(members, item)


def discard(members: Any, item: Any) -> None:
    if not isinstance(item, set):  # which is looked for as a frozenset
        hashed(item)
    for at, each in enumerate(in_some_order(members)):
        if each == item:
            last = pop_last(members)
            if at < len(members):
                put_at(members, at, last)
            return


def discard_all(members: Any, items: Any) -> None:
    for item in in_some_order(ahead(items)):
        discard(members, item)


def keep_only(members: Any, items: Any) -> None:
    _refill(members, intersection(members, items))


def toggle_all(members: Any, items: Any) -> None:
    _refill(members, either_not_both(members, items))


def _refill(members: Any, new: Any) -> None:
    lists.clear(members)
    for item in any_order(new):
        push(members, item)


def remove(members: Any, item: Any) -> None:
    if item not in members:
        throw(KeyError)
    discard(members, item)


def pop(members: Any) -> Any:
    if len(members) > 1:
        arbitrary()
    return pop_last(members)


def _keeping(members: Any, wanted: Any) -> Any:
    kept = empty_set()
    for item in any_order(members):
        if wanted(item):
            push(kept, item)
    return kept


def _members_of(other: Any) -> Any:
    """Python takes the items one by one as it works, and may stop early, so a generator may have no effects."""
    return quietly(lambda: frozenset(other))


def union(members: Any, *others: Any) -> Any:
    if len(others) == 1 and (mask := masked("or_", members, others[0])) is not None:
        return mask
    result = _keeping(members, lambda item: True)
    update(result, *others)
    return result


def intersection(members: Any, other: Any) -> Any:
    if (mask := masked("and_", members, other)) is not None:
        return mask
    theirs = _members_of(other)
    without_twins(members, theirs)  # Python takes each common member from whichever set is smaller
    return _keeping(members, lambda item: item in theirs)


def difference(members: Any, other: Any) -> Any:
    if (mask := masked("sub", members, other)) is not None:
        return mask
    theirs = _members_of(other)
    return _keeping(members, lambda item: item not in theirs)


def either_not_both(members: Any, other: Any) -> Any:
    if (mask := masked("xor", members, other)) is not None:
        return mask
    theirs = _members_of(other)
    return union(difference(members, theirs), difference(theirs, members))


def isdisjoint(members: Any, other: Any) -> Any:
    common = masked("and_", members, other)
    return all_of(item not in members for item in other) if common is None else not common


def issuperset(members: Any, other: Any) -> Any:
    holds = is_within(other, members)
    return all_of(item in members for item in other) if holds is None else holds


def issubset(members: Any, other: Any) -> Any:
    return issuperset(_members_of(other), members)


def is_subset(members: Any, other: Any, proper: Any) -> Any:
    return len(members) + proper <= len(other) and issuperset(other, members)


def same_members(one: Any, other: Any) -> Any:
    return len(one) == len(other) and issuperset(one, other)


def pset_union(members: Any, other: Any) -> Any:
    return union(members, other)


def pset_add(members: Any, item: Any) -> Any:
    return union(members, (item,))


def pset_discard(members: Any, item: Any) -> Any:
    return difference(members, (item,))


def pset_remove(members: Any, item: Any) -> Any:
    if item not in members:
        raise KeyError
    return pset_discard(members, item)
