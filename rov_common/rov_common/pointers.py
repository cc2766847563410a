"""Keeping a law's records in memory between calls, so that Python can call it cheaply.

Numba converts every field of a nested tuple on every call, which for the whole control loop takes
far longer than the loop does. A `Pinned` record is converted once, and is then passed by address.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numba
import numpy as np
from numba import types
from numba.core.datamodel import default_manager
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from rov_common.compiled import law, specialised

Record = TypeVar("Record")


class Pinned(Generic[Record]):
    """A named tuple laid out as compiled code holds it. A law reads it with `load`.

    Arrays in it are shared and not copied, and must be put there from Python.
    """

    def __init__(self, record: Record) -> None:
        kind = numba.typeof(record)
        self._numba_type_ = Pointer(kind)
        self._memory = np.zeros(_words_in(kind), np.uint64)
        self.address = self._memory.ctypes.data
        self._put(record)

    def get(self) -> Record:
        """The record as it is now."""
        return _fetch(self)

    def set(self, record: Record) -> None:
        """Replace the record with another of the same types."""
        if (kind := numba.typeof(record)) != self._numba_type_.record:
            raise TypeError(f"a {self._numba_type_} cannot hold a {kind}")
        self._put(record)

    def _put(self, record: Record) -> None:
        _store(self, record)
        self._owner = record  # keeps its arrays alive


def bind(function: Callable[..., Any], *pinned: Pinned[Any], integers: int = 0) -> Any:
    """A law with these records as its first arguments, to be called with so many integers."""
    return partial(specialised(function, *pinned, *[0] * integers), *pinned)


class Pointer(types.Type):
    """Numba's type for a `Pinned` record."""

    def __init__(self, record: types.Type) -> None:
        self.record = record
        super().__init__(f"Pointer({record})")

    @property
    def key(self) -> types.Type:
        """The type of the record, by which two pointers' types are told apart."""
        return self.record


register_model(Pointer)(models.OpaqueModel)


def _words_in(kind: types.Type) -> int:
    """An upper bound on its size in 8-byte words: no scalar is wider than one."""
    return _leaves(default_manager[kind].get_value_type())


def _leaves(layout: Any) -> int:
    return sum(map(_leaves, layout.elements)) if hasattr(layout, "elements") else 1


@unbox(Pointer)  # type: ignore[untyped-decorator]
def _unbox(_: Pointer, pinned: Any, c: Any) -> NativeValue:
    number = c.pyapi.object_getattr_string(pinned, "address")
    address = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return NativeValue(address)


def _typed(context: Any, builder: Any, pointer: Pointer, address: Any) -> Any:
    return builder.bitcast(address, context.get_value_type(pointer.record).as_pointer())


if TYPE_CHECKING:

    def load(pinned: Pinned[Record]) -> Record:
        """In a law, the record that is pinned."""

    def save(pinned: Pinned[Record], record: Record) -> None:
        """In a law, replace the record that is pinned."""

else:

    @intrinsic
    def load(_: Any, pinned: Pointer) -> Any:
        """In a law, the record that is pinned."""

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.load(_typed(context, builder, pinned, arguments[0]), align=8)

        return pinned.record(pinned), generate

    @intrinsic
    def save(_: Any, pinned: Pointer, record: types.Type) -> Any:
        """In a law, replace the record that is pinned."""

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
            builder.store(arguments[1], _typed(context, builder, pinned, arguments[0]), align=8)

        return types.void(pinned, pinned.record), generate


@law
def _fetch(pinned: Pinned[Record]) -> Record:
    return load(pinned)


@law
def _store(pinned: Pinned[Record], record: Record) -> None:
    save(pinned, record)
