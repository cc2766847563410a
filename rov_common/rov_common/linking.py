"""The two stages of compiling a law.

Each law becomes a *body*: LLVM bitcode that names the laws it calls. Only a law that Python calls
also becomes an *entry*: its body, those that it reaches and a wrapper, optimised together into
machine code. Numba alone would wrap, optimise and assemble at every level of the calls.
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba import _dynfunc
from numba.core import cgutils, compiler, funcdesc, imputils, itanium_mangler, typing
from numba.core.codegen import JITCodeLibrary
from numba.core.environment import Environment, lookup_environment
from numba.core.registry import cpu_target

_PREFIX = "_ZN3law"


class Part(NamedTuple):
    """The bitcode of one law for one signature."""

    bitcode: bytes
    callees: list[str]  # their symbols
    environments: dict[str, list[object]]  # the Python objects that the code reads, by symbol
    portable: bool  # it holds no address in this process


class Entry(NamedTuple):
    """The machine code of a law that Python calls."""

    code: bytes
    wrapper: str  # its symbol
    environments: dict[str, list[object]]  # the wrapper's is the last
    portable: bool


# By symbol. A symbol holds the law's fingerprint, so two with one name are the same code.
parts: dict[str, Part] = {}
_environments: dict[str, Any] = {}


class Body:
    """A law for one signature, as its callers see it: to Numba, a compile result and a library."""

    objectmode = False
    _reload_init = ()

    def __init__(self, law: Any, name: str, arguments: tuple[Any, ...], result: Any) -> None:
        self.signature = typing.signature(result, *arguments)
        self.entry_point = self  # callers use it only as a key
        self.fndesc = funcdesc.PythonFunctionDescriptor(
            native=True,
            modname=__name__,
            qualname=law.__name__,
            unique_name=name,
            doc="",
            typemap=None,
            restype=result,
            calltypes=None,
            args=tuple(law._compiler.pysig.parameters),
            kws=(),
            mangler=_mangle,
            argtypes=arguments,
            inline=law.targetoptions["forceinline"],
            uid=name,
        )
        self.symbol: str = self.fndesc.mangled_name
        law.targetctx.insert_user_function(self, self.fndesc, [self])

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        """For a caller that is not a law, such as a function under `numba.njit`."""
        module = _join(reached_from(self.symbol).values())
        for function in module.functions:
            if function.name.startswith(_PREFIX) and not function.is_declaration:
                function.linkage = "linkonce_odr"
        return module


def reached_from(symbol: str) -> dict[str, Part]:
    """The parts that a symbol needs. In a recursion, those still being compiled are left out."""
    found: dict[str, Part] = {}
    waiting = [symbol]
    while waiting:
        each = waiting.pop()
        if each in parts and each not in found:
            found[each] = parts[each]
            waiting += parts[each].callees
    return found


def is_portable(symbol: str) -> bool:
    """Whether all that a symbol needs is compiled, and would work in another process."""
    found = reached_from(symbol)
    return all(part.portable and found.keys() >= set(part.callees) for part in found.values())


def compile_body(law: Any, name: str, arguments: tuple[Any, ...], result: Any) -> Any:
    """Add a law's bitcode to `parts`, and return the type of its result."""
    law._compiler.pipeline_class = partial(_BodyCompiler, name)
    compiled = law._compiler._compile_core(arguments, result)
    symbol = compiled.fndesc.mangled_name
    module = compiled.library.linked(keep=symbol)
    # Enough to drop the addresses that Numba takes of the laws called, and never uses.
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_dead_code_elimination_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, compiled.codegen._pass_builder())
    callees = [f.name for f in module.functions if f.is_declaration and f.name.startswith(_PREFIX)]
    parts[symbol] = Part(
        module.as_bitcode(), callees, _environments_of(module), _is_portable(module)
    )
    return compiled.signature.return_type


def compile_entry(body: Body) -> Entry:
    """Make machine code of a body, all that it calls, and a wrapper that converts its arguments."""
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    context = cpu_target.target_context.subtarget(enable_nrt=False)
    codegen = context.codegen()
    description = body.fndesc
    description.env_name = f"{body.symbol}.wrapper"  # not the body's, whose objects are fixed
    environment = Environment({})
    library = _Library(codegen, body.symbol)
    with context.push_code_library(library):
        context.create_cpython_wrapper(library, description, environment, None)
    reached = reached_from(body.symbol).values()
    library._final_module.link_in(_join(reached))
    wrapper = description.llvm_cpython_wrapper_name
    module = library.linked(keep=wrapper)
    passes, builder = codegen._module_pass_manager()
    passes.run(module, builder)
    environments = {name: each for part in reached for name, each in part.environments.items()}
    environments[description.env_name] = environment.consts
    return Entry(codegen._tm.emit_object(module), wrapper, environments, _is_portable(module))


def load_entry(entry: Entry, name: str) -> Callable[..., Any]:
    """Put an entry's machine code into this process, as a built-in function."""
    codegen = cpu_target.target_context.codegen()
    engine = codegen._engine._ee
    if not engine.get_function_address(entry.wrapper):
        engine.add_object_file(llvm.ObjectFileRef.from_data(entry.code))
        engine.finalize_object()
    for symbol, objects in entry.environments.items():
        environment = _environments.setdefault(symbol, Environment({}))
        environment.consts[:] = objects
        codegen.set_env(symbol, environment)
    address = engine.get_function_address(entry.wrapper)
    module = sys.modules[__name__]
    function: Callable[..., Any] = _dynfunc.make_function(
        module, name, "", address, environment, ()
    )
    return function


class _Library(JITCodeLibrary):
    def add_linking_library(self, library: Any) -> None:
        if not isinstance(library, Body):
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        """Not yet: the entry optimises them all together."""
        module.data_layout = self._codegen._data_layout

    def linked(self, keep: str) -> Any:
        """The module with Numba's own routines in it, and every function but one made private."""
        module = self._final_module
        for library in dict.fromkeys(self._linking_libraries):
            module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.name != keep:
                function.linkage = "internal"
        return module


class _BodyCompiler(compiler.Compiler):
    def __init__(self, name: str, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._name = name
        context = self.state.targetctx.subtarget(mangler=_mangle)
        context.call_unresolved = partial(_call_by_name, context)
        self.state.targetctx = context
        self.state.library = _Library(context.codegen(), name)
        self.state.flags.no_compile = self.state.flags.no_cpython_wrapper = True

    def _compile_bytecode(self) -> Any:
        self.state.func_id.unique_id = self._name
        return super()._compile_bytecode()


def _mangle(name: str, arguments: Any, *, abi_tags: Any = (), uid: Any = None) -> Any:
    """Numba numbers what it compiles, differently in each process. A law has a name instead."""
    if not isinstance(uid, str):
        return itanium_mangler.mangle(name, arguments, abi_tags=abi_tags, uid=uid)
    return itanium_mangler.mangle(f"{'env' if 'NumbaEnv' in name else 'law'}.{uid}", ())


def _call_by_name(context: Any, builder: Any, symbol: str, signature: Any, values: Any) -> Any:
    """Call a law that is itself waiting for this one to compile."""
    result, arguments, convention = signature.return_type, signature.args, context.call_conv
    prototype = convention.get_function_type(result, arguments)
    function = cgutils.get_or_insert_function(builder.module, prototype, symbol)
    status, value = convention.call_function(builder, function, result, arguments, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return imputils.fix_returning_optional(context, builder, signature, status, value)


def _join(some: Iterable[Part]) -> Any:
    module, *rest = [llvm.parse_bitcode(part.bitcode) for part in some]
    for each in rest:
        module.link_in(each)
    return module


def _environments_of(module: Any) -> dict[str, list[object]]:
    found = {each.name: lookup_environment(each.name) for each in module.global_variables}
    return {symbol: list(each.consts) for symbol, each in found.items() if each is not None}


def _is_portable(module: Any) -> bool:
    return not any(each.name.startswith("numba.dynamic.") for each in module.global_variables)
