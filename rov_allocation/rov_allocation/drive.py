"""From a wrench to what real thrusters are told: allocation, dead band and power budget."""

import math
from typing import NamedTuple

from rov_allocation.curves import Curves, total_power
from rov_allocation.gains import is_set
from rov_allocation.solver import Solver, delivered, solve, solve_qp
from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.frames import NO_WRENCH, Wrench
from rov_common.vectors import Vec3, clamp, multiply

_RESTART = 1.5  # of its dead band: what a thruster at rest must be asked for before it starts
_LEEWAY = 3.0  # of the widest dead band: how far the others may move to make up a loss
_HALVINGS = 20


class Drive(NamedTuple):
    """What `command` needs of a vehicle: its solvers, limits, curves and power budget."""

    solver: Solver
    # Weighs all axes alike. A moment too small for any thruster must not cancel a whole force.
    even_solver: Solver
    lower: Array  # (n,), N, at their health
    upper: Array
    is_qp: bool
    curves: Curves
    dead_band: Array  # (n,), N
    power_budget: float  # W, or infinite
    rank: Wrench  # on each axis, how many distinct weights are above its own
    low: Array  # (n,), scratch
    high: Array


class DriveState(NamedTuple):
    """What the last command did, which the next one starts from."""

    resting: int = -1  # a bit for each thruster that was last told zero
    achieved: Wrench = NO_WRENCH  # what the last command gives
    saturated: bool = False  # a thruster was at its limit
    over_budget: bool = False  # the wrench was cut to save power


@law
def _weakest(drive: Drive, thrust: Array) -> int:
    """The running thruster that is deepest inside its dead band, or -1."""
    weakest, least = -1, 1.0
    for i in range(len(thrust)):
        if 0.0 < abs(thrust[i]) < least * drive.dead_band[i]:
            weakest, least = i, abs(thrust[i]) / drive.dead_band[i]
    return weakest


@large_law
def _skip_dead_band(drive: Drive, resting: int, thrust: Array) -> None:
    """Zero the thrusts that are too small to hold, and have the others make up the loss.

    A thruster at rest stays so until it is asked for well over its dead band, so noise cannot make
    it chatter.
    """
    low, high, stays_at_rest, leeway = drive.low, drive.high, 0, 0.0
    for i in range(len(thrust)):
        leeway = max(leeway, _LEEWAY * drive.dead_band[i])
        if is_set(resting, i) and abs(thrust[i]) < _RESTART * drive.dead_band[i]:
            stays_at_rest |= 1 << i
    if stays_at_rest == 0 and _weakest(drive, thrust) < 0:
        return

    wrench = delivered(drive.solver.matrix, thrust)
    for i in range(len(thrust)):
        at_rest = is_set(stays_at_rest, i)
        low[i] = 0.0 if at_rest else max(thrust[i] - leeway, drive.lower[i])
        high[i] = 0.0 if at_rest else min(thrust[i] + leeway, drive.upper[i])
    while True:
        solve_qp(drive.even_solver, low, high, wrench, thrust)
        weakest = _weakest(drive, thrust)
        if weakest < 0:
            return
        low[weakest] = high[weakest] = 0.0


@law
def _shares(rank: Vec3, level: float) -> Vec3:
    x, y, z = rank
    return (clamp(level - x, 0.0, 1.0), clamp(level - y, 0.0, 1.0), clamp(level - z, 0.0, 1.0))


@law
def _attempt(drive: Drive, resting: int, wrench: Wrench, level: float, thrust: Array) -> bool:
    """Command the axes ranked under `level`, the last of them in part. True if saturated."""
    force = multiply(wrench.force, _shares(drive.rank.force, level))
    torque = multiply(wrench.torque, _shares(drive.rank.torque, level))
    part = Wrench(force, torque)
    saturated = solve(drive.solver, drive.lower, drive.upper, drive.is_qp, part, thrust)
    _skip_dead_band(drive, resting, thrust)
    return saturated


@law
def command(drive: Drive, state: DriveState, wrench: Wrench, thrust: Array) -> DriveState:
    """Fill (n,) `thrust`, N, for a body wrench, and return the new state.

    Thrusts skip the dead band. Over the power budget, the least weighted axes give way first.
    """
    budget, top = drive.power_budget, max(max(drive.rank.force), max(drive.rank.torque)) + 1.0
    saturated = _attempt(drive, state.resting, wrench, top, thrust)
    over_budget = budget < math.inf and total_power(drive.curves, thrust) > budget
    if over_budget:
        feasible, within, beyond = delivered(drive.solver.matrix, thrust), 0.0, top
        for halving in range(_HALVINGS + 1):
            level = (within + beyond) / 2 if halving < _HALVINGS else within
            _attempt(drive, state.resting, feasible, level, thrust)
            fits = total_power(drive.curves, thrust) <= budget
            within, beyond = (level, beyond) if fits else (within, level)

    resting = 0
    for i in range(len(thrust)):
        resting |= int(thrust[i] == 0.0) << i
    return DriveState(resting, delivered(drive.solver.matrix, thrust), saturated, over_budget)
