"""What the prelude cannot say in Python. `library.primitives` writes the code for each of these names."""

from typing import Any


def _primitive() -> Any:
    return lambda *arguments: None


ahead = _primitive()  # (items): a generator is listed now, and what it read may not change afterwards
any_order = _primitive()  # (items): vouches that the `for` around it may run over a set
arbitrary = _primitive()  # (): traps, as only Python knows which member of a set comes first
are_characters = _primitive()  # (items): whether each is sure to be a string of length 1
array_of = _primitive()  # (*parts): a NumPy array, as `data.arrays` lays it out
before_adding = _primitive()  # (members, item): a set's items, only to tell whether this one is new
cells_of = _primitive()  # (pmap): a pvector with a value or VACANT for each key that it could have
choose = _primitive()  # (condition, yes, no): one of two values, without a branch
clash = _primitive()  # (): traps, as only Python knows which of two values for a key comes last
counted = _primitive()  # (items, wanted): how many are equal to it if they lie in a word, and otherwise None
empty = _primitive()  # (class, *rest): a dict, Counter, defaultdict or deque: two new lists, and then the rest
empty_set = _primitive()
endless = _primitive()  # (generator): the same, marked as one that never stops
has_order = _primitive()  # (items): False for a list or tuple that was filled from a set
hashed = _primitive()  # (item): the item, if it can be a key
hiding = _primitive()  # (box, function): the function's result, for which it may not use the box
in_order_or = _primitive()  # (function, other): calls the function or, if that needs the order of a set, the other
in_some_order = _primitive()  # (items): a tuple of them, for a caller that sorts them or ignores their order
in_sorted_order = _primitive()  # (items): a tuple of them if they are a mask whose bits are in order, or else None
is_endless = _primitive()  # (items): whether `endless` gave it
is_exactly = _primitive()  # (value, *classes): whether its type is one of these, and not a subclass
is_pair = _primitive()  # (items): whether a tuple is sure to have two items, in a known order
is_plain_list = _primitive()  # (value): whether it is a list in a known order, whose items are immutable
is_shuffled = _primitive()  # (dict): whether `shuffle_keys` may have been given it
is_surely = _primitive()  # (one, other): `is`, but False where objects that equal each other may be one in Python
is_within = _primitive()  # (inner, outer): whether one is a subset of the other if they are masks, or else None
keys_of = _primitive()  # (pmap): a tuple of the keys that it could have
masked = _primitive()  # (operator name, members, other): the resulting set if it is a mask, and otherwise None
occupied = _primitive()  # (cell): its value, if it is not VACANT
number_in = _primitive()  # (value): the plain number in a NumPy scalar, or else the value
pop_last = _primitive()  # (box)
present = _primitive()  # (value): the value, if it is not Absent
push = _primitive()  # (box, item)
put_at = _primitive()  # (box, index, item), at an index that is in range
quietly = _primitive()  # (function): its result, for which it may change nothing older
refuse = _primitive()  # (problem)
shuffle_keys = _primitive()  # (dict): its order is not known
shuffled = _primitive()  # (sequence): its items, to be treated as if their order were not known
slot_of = _primitive()  # (pmap, key, is_needed=False): the index of the key's cell. Without one, -1 or a trap.
scalar_of = _primitive()  # (class, number): a NumPy scalar
sortable = _primitive()  # (pairs): a tuple of these (key, item) pairs, if any stable sort would do for them
started = _primitive()  # (items): the iterable, which if it is a dict, deque or set may not change until it is used
text_of = _primitive()  # (characters): a string
throw = _primitive()  # (class): raises what Python is sure to, so that an `except` may catch it. `raise` only traps.
tied = _primitive()  # (): traps, as only Python knows the order of two items
with_cells = _primitive()  # (pmap, cells): one with the same keys and these cells
with_pairs = _primitive()  # (pmap, pairs): a copy with each (key, value) of a tuple, whose keys all differ
without_twins = _primitive()  # (*sets): refuses or traps unless equal members are alike in every way
