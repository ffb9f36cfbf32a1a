"""What kernels need and Numba lacks: raw pointers, atomics, prefetching, and calls into the rules."""

import ctypes
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, NewType, TypeVar, get_type_hints

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

F = TypeVar("F", bound=Callable[..., Any])

Pointer = Any  # to int64
Pointer32 = NewType("Pointer32", list[int])

INLINED: set[object] = set()

_INT, _POINTER = types.int64, types.CPointer(types.int64)
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def inlined(function: F) -> F:
    """Let kernels call a plain function."""
    INLINED.add(function)
    return register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


def inline_all(module: ModuleType) -> None:
    """Let kernels call every function of a module that the Python engine runs too."""
    for function in vars(module).values():
        if isinstance(function, FunctionType) and function.__module__ == module.__name__:
            inlined(function)


def llvm_text(kernel: Callable[..., int]) -> str:
    """A kernel as an LLVM module that defines `fminimax_kernel`, with a C signature."""
    known = {int: _INT, Pointer32: types.CPointer(types.int32)}
    parameters = [known.get(hint, _POINTER) for name, hint in get_type_hints(kernel).items() if name != "return"]
    compiled = numba.cfunc(_INT(*parameters), **_OPTIONS)(kernel)
    return str(compiled.inspect_llvm()).replace(f"@{compiled.native_name}(", "@fminimax_kernel(")


def _primitive(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of a function from an IR builder and its operands to the result."""

    def make(build: Callable[..., Any]) -> Any:
        def typer(context: Any, *arguments: Any) -> Any:
            def write(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                operands = cgutils.unpack_tuple(builder, packed[0])
                cast = [context.cast(builder, *each) for each in zip(operands, arguments, parameters, strict=True)]
                return build(builder, *cast)

            return result(types.StarArgTuple.from_types(arguments)), write

        typer.__name__ = build.__name__
        return intrinsic(typer)

    return make


def _external(name: str, *parameters: Any) -> Any:
    """A function of the rules' module. Numba needs some address for it, but the code it makes is never run as it is."""
    llvm.add_symbol(f"fminimax_{name}", ctypes.cast(ctypes.pythonapi.Py_IsInitialized, ctypes.c_void_p).value)
    return types.ExternalFunction(f"fminimax_{name}", _INT(*parameters))


rule = _external("rule", _POINTER, _POINTER, _POINTER, _INT, _INT)
words, key_words, payload_bits = _external("words"), _external("key_words"), _external("payload_bits")


@_primitive(_POINTER, _POINTER, _INT)
def at(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [offset])


@_primitive(types.CPointer(types.float64), _POINTER)
def as_floats(builder: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, ir.DoubleType().as_pointer())


@_primitive(types.float64, _INT)
def from_bits(builder: Any, word: Any) -> Any:
    return builder.bitcast(word, ir.DoubleType())


@_primitive(types.CPointer(types.int32), _POINTER)
def as_halves(builder: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, _I32.as_pointer())


@_primitive(_POINTER, _POINTER, _INT)
def past(builder: Any, pointer: Any, offset: Any) -> Any:
    """As `at`, but counting in bytes."""
    return builder.bitcast(builder.gep(builder.bitcast(pointer, _I8.as_pointer()), [offset]), pointer.type)


@_primitive(_INT, _POINTER)
def byte(builder: Any, pointer: Any) -> Any:
    return builder.zext(builder.load(builder.bitcast(pointer, _I8.as_pointer()), typ=_I8), _I64)


@_primitive(_INT, _POINTER)
def unaligned(builder: Any, pointer: Any) -> Any:
    return builder.load(pointer, align=1, typ=_I64)


@_primitive(_INT, _POINTER, _INT)
def store_unaligned(builder: Any, pointer: Any, word: Any) -> Any:
    builder.store(word, pointer, align=1)
    return word


@_primitive(_POINTER, _INT)
def from_address(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _I64.as_pointer())


@_primitive(_INT, _POINTER)
def acquire(builder: Any, pointer: Any) -> Any:
    return builder.load_atomic(pointer, "acquire", 8, typ=_I64)


@_primitive(_INT, _POINTER, _INT)
def release(builder: Any, pointer: Any, word: Any) -> Any:
    builder.store_atomic(word, pointer, "release", 8)
    return word


@_primitive(types.boolean, _POINTER, _INT, _INT)
def swap_if(builder: Any, pointer: Any, expected: Any, word: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(pointer, expected, word, "acq_rel", "acquire"), 1)


@_primitive(_INT, _POINTER)
def prefetch(builder: Any, pointer: Any) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, _I32, _I32, _I32])
    builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [pointer, _I32(0), _I32(3), _I32(1)]
    )
    return _I64(0)


@_primitive(_INT, _INT, _INT)
def shifted_down(builder: Any, word: Any, count: Any) -> Any:
    """A shift that fills with zeros."""
    return builder.lshr(word, count)


@_primitive(_INT, _INT, _INT)
def plus(builder: Any, one: Any, other: Any) -> Any:
    """A sum that may wrap. Numba tells LLVM that its own never do."""
    return builder.add(one, other)


@_primitive(_INT, _INT, _INT)
def times(builder: Any, one: Any, other: Any) -> Any:
    """The low word of a product."""
    return builder.mul(one, other)


@_primitive(_INT, _INT, _INT)
def scaled(builder: Any, fraction: Any, size: Any) -> Any:
    """The high word of an unsigned product: a hash brought into range(size), in the order of the hashes."""
    wide = ir.IntType(128)
    return builder.trunc(
        builder.lshr(builder.mul(builder.zext(fraction, wide), builder.zext(size, wide)), wide(64)), _I64
    )


@_primitive(_INT, _INT)
def bit_length(builder: Any, word: Any) -> Any:
    return builder.sub(_I64(64), builder.ctlz(word, ir.IntType(1)(0)))
