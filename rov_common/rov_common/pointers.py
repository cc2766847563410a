"""Keeping a law's records in memory between calls, so that Python can call it cheaply.

Numba converts every field of a nested tuple on every call, which for the whole control loop takes
far longer than the loop does. A `Pinned` record is converted once, and is then passed by address.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, NoReturn, TypeVar

import numba
import numpy as np
from numba import types
from numba._dispatcher import compute_fingerprint
from numba.core.datamodel import default_manager
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from rov_common.compiled import law, specialised

Record = TypeVar("Record")


class Pinned(Generic[Record]):
    """A named tuple laid out as compiled code holds it. A law reads it with `load`.

    Arrays in it are shared and not copied, and must be put there from Python.
    """

    def __init__(self, record: Record) -> None:
        self._numba_type_, words, _ = _layout_of(record)
        self._memory = np.zeros(words, np.uint64)
        self.address = self._memory.ctypes.data
        self.set(record)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a pinned record holds addresses, so it cannot be copied or pickled")

    def get(self) -> Record:
        """The record as it is now."""
        return _fetch(self)

    def set(self, record: Record) -> None:
        """Replace the record with another of the same types."""
        if (layout := _layout_of(record)).pointer is not self._numba_type_:
            raise TypeError(f"a {self._numba_type_} cannot hold a {layout.pointer.record}")
        layout.store(self, record)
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


class _Layout(NamedTuple):
    pointer: Pointer
    words: int  # of 8 bytes; an upper bound, as no scalar is wider than one
    store: Callable[[Pinned[Any], Any], None]


_layouts: dict[tuple[type, bytes], _Layout] = {}


def _layout_of(record: object) -> _Layout:
    """Found by the dispatcher's own quick digest of types, as `typeof` takes milliseconds."""
    key = type(record), compute_fingerprint(record)
    if key not in _layouts:
        pointer = Pointer(numba.typeof(record))
        words = _leaves(default_manager[pointer.record].get_value_type())
        store = _store.compile((pointer, pointer.record))  # type: ignore[attr-defined]
        _layouts[key] = _Layout(pointer, words, store)
    return _layouts[key]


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
