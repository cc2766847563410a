"""The decorators that compile a law."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

import llvmlite
import numba
import numpy as np
from numba.core import config, errors, event, sigutils, typing
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target

from rov_common import law_cache, linking
from rov_common.fingerprint import Fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])
Types = tuple[Any, ...]

# With no runtime a law cannot allocate, and passing it an array costs no reference counting.
_OPTIONS = {"nopython": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_SETTINGS = ("OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "BOUNDSCHECK", "DEBUGINFO_DEFAULT")


@cache
def _toolchain() -> object:
    """All that turns the same law into different machine code."""
    return (
        (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
        cpu_target.target_context.codegen().magic_tuple(),
        [repr(getattr(config, setting)) for setting in _SETTINGS],
        hashlib.sha256(Path(linking.__file__).read_bytes()).hexdigest(),
    )


class _Key(NamedTuple):
    name: str  # of the symbol and of the files
    portable: bool


class _Law(CPUDispatcher):
    """A dispatcher whose `overloads` hold bodies. `compile` gives what Python can call."""

    # Good for one compilation, during which no name can be given another value.
    _keys: ClassVar[dict[object, _Key]] = {}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._entries: dict[Types, Callable[..., Any]] = {}
        self._bodies: dict[object, linking.Body | Exception] = {}

    def compile(self, signature: Any) -> Callable[..., Any]:
        """The built-in function that runs this law on arguments of exactly these Numba types."""
        arguments, result = sigutils.normalize_signature(signature)
        arguments = tuple(arguments)
        with global_compiler_lock:
            if arguments not in self._entries:
                function = linking.load_entry(self._entry(arguments, result), self.__name__)
                self._insert([each._code for each in arguments], function, False)
                self._entries[arguments] = function
            return self._entries[arguments]

    def get_call_template(self, arguments: Types, keywords: dict[str, Any]) -> Any:
        """Numba asks this when compiled code calls the law, which then needs only its body."""
        parameters, arguments = self.fold_argument_types(arguments, keywords)
        with global_compiler_lock:
            signature = self._body(tuple(arguments), None).signature
        template = typing.make_concrete_template(self.__name__, self.__name__, [signature])
        return template, parameters, arguments, {}

    def _key(self, arguments: Types, result: Any) -> _Key:
        if not self.typingctx.callstack:
            self._keys.clear()
        if (self, arguments, result) not in self._keys:
            found = Fingerprint(_toolchain(), self, arguments, result)
            label = re.sub(r"[^\w.]", "", f"{self.__module__}.{self.__name__}", flags=re.ASCII)
            self._keys[self, arguments, result] = _Key(f"{label}_{found.digest}", found.portable)
        return self._keys[self, arguments, result]

    def _entry(self, arguments: Types, result: Any) -> linking.Entry:
        key = self._key(arguments, result)
        entry: linking.Entry | None = law_cache.load(f"{key.name}.entry")
        if entry is None:
            with self._announced(arguments, result):
                entry = linking.compile_entry(self._body(arguments, result))
            if key.portable and entry.portable:
                law_cache.save(f"{key.name}.entry", entry)
        return entry

    def _body(self, arguments: Types, result: Any) -> linking.Body:
        key = self._key(arguments, result)
        if (key, arguments) not in self._bodies:
            try:
                self._bodies[key, arguments] = self._new_body(key, arguments, result)
            except errors.TypingError as error:  # each caller would try again, several times
                self._bodies[key, arguments] = error
            except errors.ForceLiteralArg as error:
                fold = self.fold_argument_types
                raise error.bind_fold_arguments(lambda *call: fold(*call)[1]) from None
        body = self._bodies[key, arguments]
        if isinstance(body, Exception):
            raise body
        self.overloads[arguments] = body
        return body

    def _new_body(self, key: _Key, arguments: Types, result: Any) -> linking.Body:
        if saved := law_cache.load(f"{key.name}.body"):
            result, parts = saved
            linking.parts.update(parts)
            return linking.Body(self, key.name, arguments, result)
        with self._compiling_counter, self._announced(arguments, result):
            result = linking.compile_body(self, key.name, arguments, result)
        body = linking.Body(self, key.name, arguments, result)
        if key.portable and linking.is_portable(body.symbol):
            law_cache.save(f"{key.name}.body", (result, linking.reached_from(body.symbol)))
        return body

    def _announced(self, arguments: Types, result: Any) -> Any:
        details = {"dispatcher": self, "args": arguments, "return_type": result}
        return event.trigger_event("numba:compile", data=details)


def _compile(function: Function, inline: bool) -> Function:
    if config.DISABLE_JIT or inspect.isgeneratorfunction(function):  # which has several bodies
        return cast(Function, numba.jit(**_OPTIONS)(function))
    return cast(Function, _Law(function, targetoptions=_OPTIONS | {"forceinline": inline}))


def law(function: Function) -> Function:
    """Have Numba compile a function on first use, inline it in its callers, and keep it on disk."""
    return _compile(function, inline=True)


def large_law(function: Function) -> Function:
    """Make a law of a big function, which is not copied into each of its callers."""
    return _compile(function, inline=False)


def specialised(function: Function, *examples: object) -> Function:
    """Compile a law now for arguments of the examples' types, and give it for use on only those.

    Its calls skip Numba's search for a version, which for nested tuples takes longer than most
    laws do. Nothing then checks an array's type or layout, so each must be like its example.
    """
    if not isinstance(function, _Law):  # compilation is switched off
        return function
    return cast(Function, function.compile(tuple(map(numba.typeof, examples))))


def announce_compilation(say: Callable[[str], object]) -> None:
    """Have `say` called once if a law is not in the cache, so that the pause is explained."""

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                say("Compiling for this machine. It takes some seconds, and only the first time.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
