"""Calling MuJoCo's C functions from compiled code. Only packages that simulate import this."""

import ctypes
import re
from functools import cache
from pathlib import Path
from typing import Any

import mujoco
from llvmlite import ir
from numba import types
from numba.core.cgutils import alloca_once_value
from numba.extending import intrinsic

from rov_common.errors import RovError

SUPPORTED = "mujoco>=4.2,<4.3"

_PACKAGE = Path(mujoco.__file__).parent
_LIBRARY = ctypes.CDLL(str(next(_PACKAGE.glob("*mujoco.[sd0-9]*"))))

# What `call` and `cast_ray` pass. Names count too: they tell two vectors apart.
_STAGE = "void {}(mjModel* m, mjData* d)"
_RAY = (
    "double mj_ray(mjModel* m, mjData* d, double pnt[3], double vec[3], mjtByte* geomgroup,"
    " mjtBool flg_static, int bodyexclude, int geomid[1], double normal[3])"
)


def address_of(function: str) -> int:
    """The address of a MuJoCo function, for `call` or, if it is `mj_ray`, for `cast_ray`.

    A plain number, unlike a ctypes function, leaves compiled code cacheable. Nothing checks a call
    through it, so a function that the installed MuJoCo declares otherwise is refused here.
    """
    expected = _RAY if function == "mj_ray" else _STAGE.format(function)
    declared = _declarations().get(function, "no such function")
    if declared != expected:
        raise RovError(
            f"MuJoCo {mujoco.__version__} cannot be used for {function}: ROV Survey calls"
            f" `{expected}`, and its header has `{declared}`. Run: pip install '{SUPPORTED}'"
        )
    return int(ctypes.cast(_LIBRARY[function], ctypes.c_void_p).value or 0)


@cache
def _declarations() -> dict[str, str]:
    """By name, from the wheel's header: ten times quicker than importing `mujoco.introspect`."""
    header = (_PACKAGE / "include" / "mujoco" / "mujoco.h").read_text(encoding="utf-8")
    number = "double" if mujoco.MjOption().gravity.itemsize == 8 else "float"
    header = header.replace("const ", "").replace("mjtNum", number)
    found = re.findall(r"\nMJAPI ([\w*]+ (\w+)\([^;]*\));", header)
    return {name: " ".join(declaration.split()) for declaration, name in found}


def prepare(model: mujoco.MjModel) -> None:
    """Make MuJoCo ready for compiled code to step a model."""
    # Callers read warnings from mjData, so MuJoCo need not write them into the working folder.
    log = mujoco.MjLogConfig.get()
    log.logto_file = log.logto_console = False
    log.set()
    # A fatal error in compiled code ends the process; through the bindings it is an exception.
    mujoco.mj_step(model, mujoco.MjData(model))
    # The bindings switch on MuJoCo's profiler and cannot switch it off. It takes a third of a step.
    ctypes.c_void_p.in_dll(_LIBRARY, "mjcb_time").value = None


@intrinsic  # type: ignore[untyped-decorator]
def call(_: Any, function: Any, model: Any, data: Any) -> Any:
    """In compiled code, `call(function, model, data)` on three addresses, as in `mj_step(m, d)`."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        prototype = ir.FunctionType(ir.VoidType(), [pointer, pointer]).as_pointer()
        address, *rest = arguments
        pointers = [builder.inttoptr(each, pointer) for each in rest]
        builder.call(builder.inttoptr(address, prototype), pointers)

    return types.void(function, model, data), generate


@intrinsic  # type: ignore[untyped-decorator]
def cast_ray(_: Any, mj_ray: Any, model: Any, data: Any, start: Any, way: Any, body: Any) -> Any:
    """In compiled code, the distance to the first geom that is not on `body`, or -1."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        byte, integer = ir.IntType(8), ir.IntType(32)
        pointer, null = byte.as_pointer(), byte.as_pointer()(None)
        parameters = [*[pointer] * 5, byte, integer, pointer, pointer]
        prototype = ir.FunctionType(ir.DoubleType(), parameters).as_pointer()
        engine = [builder.inttoptr(each, pointer) for each in arguments[1:3]]
        ray = [
            builder.bitcast(alloca_once_value(builder, each), pointer) for each in arguments[3:5]
        ]
        rest = [null, byte(1), builder.trunc(arguments[5], integer), null, null]
        return builder.call(builder.inttoptr(arguments[0], prototype), [*engine, *ray, *rest])

    return types.float64(mj_ray, model, data, start, way, types.int64), generate
