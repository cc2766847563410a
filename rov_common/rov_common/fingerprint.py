"""A hash of everything that a law's compiled code depends on, and of nothing else."""

import dis
import hashlib
import sys
import weakref
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.datamodel import default_manager
from numba.core.dispatcher import Dispatcher
from numba.core.pythonapi import _boxers, _unboxers
from numba.core.typing.templates import builtin_registry

# Their versions stand for their contents, so what they define is known by its name.
_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_CONSTANTS = frozenset(dis.hasconst)

# Objects known only by their address, held so that no other takes it.
_held: dict[int, object] = {}


class Fingerprint:
    """The hash of some values, and of the code, constants and classes that they lead to."""

    def __init__(self, *values: object) -> None:
        self.portable = True  # whether the hash means the same in another process
        self._words: list[str] = []
        self._seen: dict[int, tuple[int, object]] = {}
        self._add(values)
        self.digest = hashlib.sha256("\0".join(self._words).encode()).hexdigest()[:32]

    def _add(self, value: Any) -> None:
        if value is None or type(value) in (str, int, float, bool, bytes, complex):
            self._words.append(repr(value))
        elif type(value) in (tuple, list):
            self._words.append(f"({len(value)}")
            for each in value:
                self._add(each)
        elif id(value) in self._seen:
            self._words.append(f"#{self._seen[id(value)][0]}")
        else:
            self._seen[id(value)] = len(self._seen), value
            self._words.append(type(value).__name__)
            self._add(self._contents(value))

    def _contents(self, value: Any) -> object:
        if isinstance(value, types.Omitted):  # its key is an address
            return value.value
        if isinstance(value, types.Type):
            return type(value), value.key
        if isinstance(value, Dispatcher):
            return value.py_func, value.targetoptions, value.locals
        if isinstance(value, np.ndarray | np.generic):
            if value.nbytes > 10**6 or not value.flags.forc:  # Numba does not copy these
                return self._address(value)
            data = hashlib.sha256(value.tobytes()).hexdigest()
            return repr(value.dtype), value.shape, value.strides, data
        if isinstance(value, Enum):
            return type(value), value.name
        if isinstance(value, tuple):
            return type(value), tuple(value)
        if isinstance(value, dict):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, weakref.ref):
            return value()
        if isinstance(value, property):
            return value.fget
        if isinstance(value, cached_property):
            return value.func
        if isinstance(value, CodeType):
            return _read(value)[0]
        if isinstance(value, ModuleType):
            return value.__name__ if _is_library(value.__name__) else self._address(value)
        if hasattr(value, "__qualname__") and _is_library(getattr(value, "__module__", None)):
            return value.__module__, value.__qualname__
        if isinstance(value, FunctionType):
            return _function(value)
        if isinstance(value, type):
            return self._class(value)
        if hasattr(value, "__wrapped__"):  # an intrinsic, for one
            return value.__wrapped__
        if _is_library(type(value).__module__) and " at 0x" not in repr(value):
            return repr(value)
        return self._address(value)

    def _class(self, cls: Any) -> object:
        name: object = cls.__module__, cls.__qualname__
        if not _is_importable(cls):  # compiled code finds a class again by its name
            name = self._address(cls)
        if hasattr(cls, "_fields"):
            return name, cls._fields, cls._field_defaults
        if issubclass(cls, Enum):
            return name, [(key, member.value) for key, member in cls.__members__.items()]
        members = {k: v for k, v in vars(cls).items() if k[0] != "_" or isinstance(v, FunctionType)}
        registries = default_manager._handlers, _boxers.functions, _unboxers.functions
        return name, cls.__bases__, members, [each.get(cls) for each in registries]

    def _address(self, value: object) -> int:
        self.portable = False
        _held[id(value)] = value
        return id(value)


def _is_library(module: str | None) -> bool:
    return module is not None and module.partition(".")[0] in _LIBRARIES


def _is_importable(cls: type) -> bool:
    found: object = sys.modules.get(cls.__module__)
    for name in cls.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is cls and cls.__module__ != "__main__"


def _function(function: FunctionType) -> object:
    """A function's code and defaults, and the present value of each outer name that it reads."""
    code = function.__code__
    cells = {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            cells[name] = cell.cell_contents
    values = []
    for is_global, name, *attributes in _read(code)[1]:
        value = (function.__globals__ if is_global else cells).get(name, "undefined")
        for attribute in attributes:
            if isinstance(value, ModuleType):
                value = getattr(value, attribute, "undefined")
        values.append(value)
    return code, function.__defaults__, function.__kwdefaults__, values, _overloads(function)


def _overloads(function: FunctionType) -> list[object]:
    """What Numba compiles in place of a plain function, as given to `@overload`."""
    return [
        getattr(template, "_overload_func", None)
        for value, kind in builtin_registry.globals
        if value is function
        for template in kind.templates
    ]


@cache
def _read(code: CodeType) -> tuple[object, list[list[Any]]]:
    """What some code does, whatever its layout, and each `name.attribute…` that it loads."""
    steps: list[tuple[int, Any]] = []
    step_at: dict[int, int] = {}
    constants: list[object] = []
    loads: list[list[Any]] = []
    load: list[Any] = []
    for each in dis.get_instructions(code):
        step_at[each.offset] = len(steps)
        if each.opname in ("NOP", "EXTENDED_ARG"):  # these come and go with the line breaks
            continue
        if each.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            load = [each.opname == "LOAD_GLOBAL", each.argval]
            loads.append(load)
        elif each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            load.append(each.argval)
        else:
            load = []
        if each.opcode in _CONSTANTS:  # by value, because a docstring shifts their numbers
            steps.append((each.opcode, None))
            constants.append(code.co_consts[each.arg or 0])
        else:
            steps.append((each.opcode, each.argval if each.opcode in _JUMPS else each.arg))
    for constant in constants:
        if isinstance(constant, CodeType):
            loads += _read(constant)[1]
    steps = [(op, step_at[argument] if op in _JUMPS else argument) for op, argument in steps]
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    stars = code.co_flags & 0b1100  # *args and **kwargs
    parameters = code.co_argcount, code.co_kwonlyargcount, stars
    return (repr((steps, names, parameters, code.co_exceptiontable)), constants), loads
