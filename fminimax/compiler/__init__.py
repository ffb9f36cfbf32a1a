"""From Python source to LLVM IR.

The rules are run symbolically. What is known beforehand (sizes, tables, functions) is computed now, every call is
inlined, and an instruction is written for each step that depends on the state. Wherever native code could part from
Python, it gets a trap: it returns a code, and the engine looks at that position in Python.

From the top down. A module imports only from those listed after it, and `pyproject.toml` has CI check that.

    advice              keeps what the passes learn, for the next lowering
    module              runs passes over one entry point until one learns nothing new, and gives the IR
    entry_points        what each kernel asks of a game, in the Python that compiles
    output              how an entry point writes its results
    syntax/
        calls           inlining, arguments, scopes, recursion
        statements, exceptions, patterns, comprehensions, displays, assignment, expressions
        splices         `board[:at] + (cell,) + board[at + 1 :]`
        mangling        private names
    library/
        attributes      `value.name`
        methods         those of built-in types
        functions       built-in functions, and those of math, itertools and the like
        combinators     `partial`, and toolz's `curry`, `compose` and `memoize`
        pmaps           making them, and giving them keys
        primitives      what the prelude cannot say in Python
        records         NamedTuples, dataclasses, PClasses and PRecords
        freezing        the lists and objects in the state of an adapted game
        copying         `copy` and `deepcopy`
        objects         making objects of plain classes, their attributes, and `super`
        classes         `isinstance` and `type`
    data/
        operators       `+`, `-` and the rest, for each kind of operand
        digits          ints as text
        sequences       length, indexing, slicing, `in`
        masks           sets as bits
        codec           states to and from keys
        sharing         calls that run only once
        hashing         which values can be keys, and which can stand in for each other
        iteration       `for` over anything
        comparisons     truth, identity, equality, order
        protocols       special methods, such as `__len__` and `__eq__`
        arrays          NumPy arrays that are only indexed
        cells           the attributes of an object that a rule makes
        hash_tables     looking for a value among many known keys
        dense_keys      finding a key among small ints or pairs of them
        boxes, marks    lists and sets that a rule makes
        boards          indexing, changing and comparing a board in a word
        numbers         arithmetic
    prelude/            the parts of Python's library that are easiest written in Python, to be inlined
    ir/
        variables       names
        flow            branches, loops, and variables that meet
        hazards         where the order of a set, or of a generator's steps, could show
        ties            equal values that can be told apart
        slots, shapes   how a value is laid out in words
        columns         the same for a long table of constants, in bulk
        words           packing cells into a word; `alphabets` says what a cell can hold
        context         the code being written, its traps, and what earlier passes learnt
        values          what an expression can be
    abi                 what the compiled rules and the kernels agree on

Inlining is the one call upwards: `Context.apply` is `syntax.calls.apply`.
"""
