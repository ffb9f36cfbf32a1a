"""From Python source to LLVM IR.

The rules are run symbolically. What is known beforehand (sizes, tables, functions) is computed now, every call is
inlined, and an instruction is written for each step that depends on the state. Wherever native code could part from
Python, it gets a trap: it returns a code, and the engine looks at that position in Python.

    values       what an expression can be            shapes, slots   how a value is laid out in words
    context      the code being written               flow            branches, loops, and variables that meet
    numbers      arithmetic                           comparisons     truth, equality, order, membership
    sequences    indexing and slicing                 boxes           local lists and sets
    iteration    `for` over anything                  operators       dispatch of `+`, `-` and the rest
    expressions, statements, patterns, calls          the syntax
    variables    names and scopes
    attributes, library                               methods and built-in functions
    prelude      those that are easiest written in Python itself, with prelude_lists, _text, _sets and _dicts
    hazards      where the order of a set, or of a generator's steps, could show
    codec        states to and from keys              entries, module   what the kernels call
"""
