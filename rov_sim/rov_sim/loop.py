"""The direct loop: guidance, control and allocation round the cycle, compiled as one."""

from typing import NamedTuple

from rov_allocation.allocator import LARGEST_WRENCH
from rov_allocation.drive import Drive, DriveState, command
from rov_allocation.solver import wrench_from
from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.pointers import Pinned, load, save
from rov_guidance.control.control import Controller, ControlState, control
from rov_guidance.guidance.legs import Legs, must_turn_back
from rov_guidance.guidance.los import GuidanceState, Orders, Setpoint, Steering, guide
from rov_sim.cycle import Moment, Observers, Rig, Sensed, Totals, act, has_stopped, observe

#: Where a cycle's thrust comes from: the built-in controller, or `Loop.request` as a wrench or as
#: thrusts.
BUILT_IN, WRENCH, THRUST = range(3)
#: How a call ended: with nothing to tell, with an event for Python, or with a request refused.
QUIET, EVENT, REFUSED = range(3)
#: Where each part of what the vehicle believes lies in `Loop.seen`.
POSITION, ORIENTATION, VELOCITY, SPIN = slice(0, 3), slice(3, 7), slice(7, 10), slice(10, 13)

_NEW_CONTROL, _NEW_DRIVE = ControlState(), DriveState()


class Loop(NamedTuple):
    """The parameters of the loop. Python changes `drive`, `legs` and `orders` at events."""

    rig: Rig
    observers: Observers
    steering: Steering
    controller: Controller
    drive: Drive
    legs: Legs
    orders: Orders
    request: Array  # a wrench in N and N m, or a thrust in N for each thruster; zero beyond
    seen: Array  # (13,): the believed motion after the last cycle


class LoopState(NamedTuple):
    """All of the loop's state that is not in its arrays."""

    now: Moment = Moment()
    sensed: Sensed = Sensed()
    totals: Totals = Totals()
    guidance: GuidanceState = GuidanceState()
    setpoint: Setpoint = Setpoint()
    control: ControlState = _NEW_CONTROL
    control_dt: float = 0.0  # s since the controller last acted; zero when it starts afresh
    drive: DriveState = _NEW_DRIVE


@law
def _is_usable(request: Array) -> bool:
    for value in request:  # noqa: SIM110 (a law cannot make a generator)
        if not abs(value) <= LARGEST_WRENCH:
            return False
    return True


@law
def run_cycles(
    pinned_loop: Pinned[Loop], pinned_state: Pinned[LoopState], source: int, cycles: int
) -> tuple[int, float, float, tuple[float | int | bool, ...]]:
    """Run so many cycles, or until there is an event for Python.

    That is when guidance arrives or must turn back, a fault begins or ends, or the run stops. It
    gives how the call ended, and then the time, the altitude and the setpoint's fields.
    """
    loop = load(pinned_loop)
    now, sensed, totals, guidance, setpoint, controlling, control_dt, driving = load(pinned_state)
    if source != BUILT_IN and not _is_usable(loop.request):
        return REFUSED, now.time, sensed.altitude, setpoint[:]
    rig, period, ending = loop.rig, loop.rig.period_ns / 1e9, QUIET
    for _ in range(cycles):
        wrench = wrench_from(loop.request)
        if source == BUILT_IN:
            controlling, wrench = control(
                loop.controller,
                controlling,
                sensed.believed,
                setpoint,
                driving.achieved,
                control_dt,
            )
            control_dt = period
        else:
            controlling, control_dt = _NEW_CONTROL, 0.0
        if source == THRUST:
            driving = _NEW_DRIVE
            for i in range(len(rig.thrust)):
                rig.thrust[i] = loop.request[i]
        else:
            driving = command(loop.drive, driving, wrench, rig.thrust)

        damage, now = now.damage, act(rig, now)
        sensed, totals = observe(rig, now, loop.observers, totals)
        dt = period if now.cycle > 0 else 0.0
        guidance, setpoint = guide(
            loop.steering, loop.legs, loop.orders, guidance, sensed.believed, sensed.altitude, dt
        )
        charge = sensed.gauges.battery_left
        is_low = must_turn_back(loop.legs, guidance.leg, guidance.distance, charge)
        if guidance.has_arrived or is_low or now.damage != damage or has_stopped(rig, now):
            ending = EVENT
            break

    save(
        pinned_state,
        LoopState(now, sensed, totals, guidance, setpoint, controlling, control_dt, driving),
    )
    position, orientation, velocity, spin = sensed.believed
    for i, value in enumerate((*position, *orientation, *velocity, *spin)):
        loop.seen[i] = value
    return ending, now.time, sensed.altitude, setpoint[:]
