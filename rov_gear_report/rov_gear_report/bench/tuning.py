"""Deriving the stroke, the gains and the step from a train's inertia and load."""

import copy
import math
from typing import NamedTuple

import mujoco
import numpy as np

from rov_gear_report.bench.motion import DutyCycle, Motion
from rov_gear_report.bench.train import Train, units_of
from rov_gear_report.settings import GearSchema, Range, Simulation

#: The stiffest impedance that MuJoCo allows, at any violation.
RIGID = (0.9999, 0.9999, 0.001, 0.5, 2.0)

_OUTPUT_SWING = {"rad": math.pi / 2, "m": 0.1}  # half a turn meets the worst of gravity
_SHARE_OF_TRAVEL = 0.75
_FASTEST, _SLOWEST = 0.25, 1e-6  # Hz
_DROOP, _DROOP_AT_RATING = 0.02, 0.05  # of the amplitude
_MOST_RESERVE = 20  # times the holding torque, that gains are sized for
_DAMPING_RATIO = 2.0  # taking up the load then overshoots its torque by under 5 %
_BANDWIDTH = 20  # times the motion's, at least
_DAMPING_PER_STEP = 0.5  # kd·h/J; at 2 the loop diverges
_SLIP = 2.5e-5  # of a gear's own swing
_LONGEST_STEP = 0.002  # s
_MOST_STEPS = 1_000_000
_POSES = 33
_TINY = 1e-100


class Demand(NamedTuple):
    """What a train asks of its input, at the worst place in the stroke."""

    inertia: float  # kg·m², or kg on a slide
    damping: float  # N·m·s/rad, or N·s/m
    holding_torque: float  # N·m or N, against load, weight, springs and friction


def measure(train: Train, stroke: Range, loads: Range) -> Demand:
    """The demand on the input over a stroke in rad or m.

    `loads` are the least and greatest load, N·m or N, referred to the input.
    """
    model, rates = train.model, train.rates
    data, momentum = mujoco.MjData(model), np.zeros(model.nv)
    inertia = holding = 0.0
    for position in np.linspace(*stroke, _POSES):
        train.place(data, position)
        mujoco.mj_forward(model, data)
        mujoco.mj_mulM(model, data, momentum, rates)
        weight = float(rates @ (data.qfrc_bias - data.qfrc_passive))
        inertia = max(inertia, float(rates @ momentum))
        holding = max(holding, *(abs(weight - load) for load in loads))
    friction = np.abs(rates) @ model.dof_frictionloss
    return Demand(float(inertia), float(rates**2 @ model.dof_damping), float(holding + friction))


def instant_inertia(train: Train, position: float) -> float:
    """The inertia, kg·m² or kg, that the input feels within one step, at this position.

    Over so short a time, soft couplings hide part of the train.
    """
    model = copy.copy(train.model)
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_FRICTIONLOSS)
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_LIMIT)
    data, dof = mujoco.MjData(model), model.jnt_dofadr[train.input]
    train.place(data, position)
    mujoco.mj_forward(model, data)
    before = data.qacc[dof]
    data.qfrc_applied[dof] = torque = model.dof_M0[dof] * (1e3 + abs(before))
    mujoco.mj_forward(model, data)
    return float(torque / max(data.qacc[dof] - before, 1e-12))


def _damping_time(train: Train, input_damping: float | None) -> float:
    """The least inertia over damping of any gear. Euler's method cannot take a longer step."""
    model, dofs = train.model, train.model.jnt_dofadr[list(train.members)]
    damping = model.dof_damping[dofs]
    damping[0] = damping[0] if input_damping is None else input_damping
    return float(np.min(model.dof_M0[dofs] / np.maximum(damping, _TINY)))


def is_heavily_damped(train: Train, input_damping: float | None) -> bool:
    """Whether some gear's damping would hold Euler's method to a tenth of the usual step."""
    return _damping_time(train, input_damping) < _LONGEST_STEP / 10


def _round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10(value) + 1e-9)
    return next(v for v in (float(f"{m}e{power}") for m in (5, 2, 1)) if v <= value * (1 + 1e-6))


def _tidy(value: float) -> float:
    return float(f"{value:.4g}")


def centre_sine(schema: GearSchema) -> None:
    """Move the sine to the middle of a range that is far from even about zero."""
    low, high = schema.limits.position or (-1, 1)
    if min(-low, high) < (high - low) / 4:
        schema.simulation.derive(offset=(low + high) / 2)


def _amplitude(schema: GearSchema, output_unit: str) -> float:
    swing = abs(schema.gear_ratio) * _OUTPUT_SWING[output_unit]
    if not schema.limits.position:
        return swing
    (low, high), centre = schema.limits.position, schema.simulation.offset
    room = min(centre - low, high - centre)
    if room <= 0 and "amplitude" not in schema.simulation.model_fields_set:
        raise schema.fault("simulation.offset", f"{centre:g} should lie within limits.position")
    return _SHARE_OF_TRAVEL * room


def _slip_step(train: Train, output: int, torque: float, amplitude: float) -> float:
    """The longest step h at which rigid couplings, with a time constant of 2 h, hold `torque`.

    A constraint gives way by R · force · (2 h)², where R is MuJoCo's regulariser.
    """
    model, longest = train.model, math.inf
    for coupling in train.members[output].path:
        dofs = model.jnt_dofadr[[coupling.driver, coupling.driven]]
        mobility = model.dof_invweight0[dofs] @ (coupling.multiplier**2, 1)
        softness = (1 / RIGID[0] - 1) * mobility
        rate = train.members[coupling.driven].rate
        longest = min(longest, math.sqrt(_SLIP * amplitude * rate**2 / (4 * softness * torque)))
    return longest


class _Task(NamedTuple):
    """What a motion asks of the input. A speed of None is still to be chosen."""

    stroke: Range
    loads: Range
    speed: float | None


def _task(schema: GearSchema, motion: Motion, output_unit: str) -> _Task:
    if isinstance(motion, DutyCycle):
        speed = float(np.abs(np.diff(motion.position) / np.diff(motion.time)).max())
        stroke = motion.position.min(), motion.position.max()
        return _Task(stroke, (motion.load.min(), motion.load.max()), speed)
    sine = schema.simulation
    sine.derive(amplitude=_tidy(_amplitude(schema, output_unit)))
    return _Task(
        (sine.offset - sine.amplitude, sine.offset + sine.amplitude),
        (sine.load_torque, sine.load_torque),
        sine.amplitude * math.tau * sine.frequency
        if "frequency" in sine.model_fields_set
        else None,
    )


def _frequency_within(amplitude: float, speed: float) -> float:
    frequency = speed / (math.tau * amplitude)
    return _FASTEST if frequency >= _FASTEST else _round_down(max(frequency, _SLOWEST))


def _derive_frequency(sine: Simulation, frequency: float) -> None:
    """As given, unless the run would then be too long."""
    sine.derive(frequency=max(frequency, _tidy(2 / (_MOST_STEPS * sine.timestep))))
    sine.derive(duration=2 / (sine.frequency or _FASTEST))


def _step_bounds(schema: GearSchema, model: mujoco.MjModel) -> tuple[float, bool]:
    """The usual longest step, and whether a slow train may take a longer one."""
    own = schema.tuning.longest_step if schema.tuning else model.opt.timestep
    # Only an imported train with nothing else that moves is known to hide no faster motion.
    alone = schema.tuning is not None and model.nv <= model.neq + 1 and not model.ntendon
    return min(own, _LONGEST_STEP), alone and own >= _LONGEST_STEP


def tune(schema: GearSchema, train: Train, output: int, motion: Motion, efficiency: float) -> None:
    """Set each key of `simulation` that was left out, or was derived for an unlike demand."""
    settings, ratio = schema.simulation, schema.gear_ratio
    output_unit = units_of(train.model, output).position
    task = _task(schema, motion, output_unit)
    amplitude = (task.stroke[1] - task.stroke[0]) / 2 or abs(ratio) * _OUTPUT_SWING[output_unit]
    speed = amplitude * math.tau * _FASTEST if task.speed is None else task.speed
    demand = measure(train, task.stroke, (task.loads[0] / ratio, task.loads[1] / ratio))
    inertia, instant = demand.inertia, instant_inertia(train, motion.start[0])
    holding = demand.holding_torque / efficiency
    # Gains that suit the rating, or at least a unit load, serve later runs at other loads.
    rating = schema.rating_at_input or (0.0 if any(task.loads) else 1 / abs(ratio))
    if holding and (any(task.loads) or holding > rating / 1000):
        # A rating may be a placeholder, and gains to suit it would drown the torque needed.
        rating = min(rating, _MOST_RESERVE * holding)
    # From rest, the first step asks for kd times the sine's speed. That must not be the peak.
    gentle = max(holding, rating / _MOST_RESERVE)
    longest, may_lengthen = _step_bounds(schema, train.model)
    slowest = _SLOWEST if may_lengthen else 2 / (_MOST_STEPS * _LONGEST_STEP)

    kp = max(
        (holding + demand.damping * speed) / (_DROOP * amplitude),
        rating / (_DROOP_AT_RATING * amplitude),
        inertia * (_BANDWIDTH * max((task.speed or 0) / amplitude, math.tau * slowest)) ** 2,
    )
    if isinstance(motion, DutyCycle):
        # Softer gains would smooth a short ramp or shock away, and its torque with it.
        affordable = _DAMPING_PER_STEP * instant / inertia * _MOST_STEPS / (2.5 * motion.duration)
        bandwidth = min(motion.bandwidth(inertia, ratio), affordable)
        kp = max(kp, inertia * (bandwidth / (2 * _DAMPING_RATIO)) ** 2)
    # Values that still serve are kept, so that runs at like loads can be compared.
    unfit = isinstance(motion, DutyCycle) or not (
        settings.kp > kp / 3 and (settings.kd - demand.damping) * speed <= 1.05 * gentle
    )
    if unfit and schema.forget_tuning():
        tune(schema, train, output, motion, efficiency)
        return
    if "timestep" in settings.model_fields_set:
        kd = _DAMPING_PER_STEP * instant / settings.timestep
        kp = min(kp, (kd / (2 * _DAMPING_RATIO)) ** 2 / inertia)
    settings.derive(kp=_tidy(kp))
    settings.derive(kd=_tidy(2 * _DAMPING_RATIO * math.sqrt(settings.kp * inertia)))

    # The train's own damping steadies a step only if the constraint solver takes it in.
    discrete = train.model.opt.integrator == mujoco.mjtIntegrator.mjINT_DISCRETE
    steadying = demand.damping * instant / inertia if discrete else 0.0
    unsettling = settings.kd + (-_DAMPING_PER_STEP * steadying if discrete else demand.damping)
    steps = [
        _DAMPING_PER_STEP * instant / max(unsettling, _TINY),
        0.2 * max(math.sqrt(instant / settings.kp), steadying / settings.kp),
    ]
    if not discrete:
        steps.append(_damping_time(train, None))
    if output in train.members:
        steps.append(_slip_step(train, output, max(holding, rating, _TINY), amplitude))
    if isinstance(motion, DutyCycle):
        settings.derive(timestep=_round_down(min(longest, *steps)))
        return

    speeds = [
        gentle / max(settings.kd - demand.damping, _TINY),
        amplitude * math.sqrt(settings.kp / inertia) / _BANDWIDTH,
    ]
    if schema.tuning and schema.tuning.top_speed:
        speeds.append(schema.tuning.top_speed / 2)
    frequency = _frequency_within(amplitude, min(speeds))
    needed = 2 / (_MOST_STEPS * frequency)
    if may_lengthen and task.speed is None and needed > 1.001 * longest:
        longest = 2.5 * needed  # still enough once rounded down
    settings.derive(timestep=_round_down(min(longest, *steps)))
    _derive_frequency(settings, frequency)
