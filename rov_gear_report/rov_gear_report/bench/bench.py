"""A schema's model, set up between a motor and a load, and its runs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_common.native import address_of
from rov_gear_report.bench.loop import Rig, Shaft, drive, row_type
from rov_gear_report.bench.mjcf import (
    add_motors,
    find_motor,
    mujoco_errors_as_input,
    read_mjcf,
    servos_on,
)
from rov_gear_report.bench.motion import DutyCycle, Motion, Sine
from rov_gear_report.bench.train import Train, find_joint, units_of
from rov_gear_report.bench.tuning import RIGID, instant_inertia, tune
from rov_gear_report.settings import MAX_STEPS, GearSchema, Range

Rows = NDArray[np.void]

_FEWEST_STEPS = 10
_BLOCK = 8192  # steps between looks at MuJoCo's warnings
_RINGING = 50  # steps in a row, each undoing the one before


class DivergedError(InputError):
    """The run blew up, so it has no figures."""


@dataclass
class RunFaults:
    """Flags for what kept the motor from carrying the load, once the start had died away."""

    motor_saturated: bool = False
    load_clipped: bool = False
    reached_stop: bool = False


class Bench:
    """A schema's gear train between a motor and a load, ready to run.

    Making one completes the schema with derived values. `spec` stands in for the schema's model
    file.
    """

    def __init__(self, schema: GearSchema, spec: mujoco.MjSpec | None = None) -> None:
        self.schema, self.settings = schema, schema.simulation
        try:
            spec = spec or read_mjcf(Path(schema.model))
            with mujoco_errors_as_input(schema.model):
                self.model = spec.compile()
        except InputError as error:
            raise schema.fault("model", error) from None
        self.input, self.output = self._joint("input_joint"), self._joint("output_joint")
        self.planet = self._joint("planet_joint") if schema.planet_joint else None
        with mujoco_errors_as_input(schema.model):
            train = Train.driven_from(self.model, self.input, schema.model)
            self.notes = add_motors(spec, train, schema)
            self.model = model = spec.compile()
            mujoco.mj_step(model, mujoco.MjData(model))  # a fatal error is still an exception here
        self.train = Train(model, train.members)
        self.input_units, self.output_units = (
            units_of(model, j) for j in (self.input, self.output)
        )
        self.notes += [
            f"The servo {model.actuator(servo).name or servo!r} also acts on the train."
            for servo in servos_on(self.train)
        ]

        member = self.train.members.get(self.output)
        #: N according to the model's couplings, if they lead to the output.
        self.coupled_ratio = 1 / member.rate if member else None
        if self.coupled_ratio:
            schema.derive(gear_ratio=float(f"{self.coupled_ratio:.12g}"))
        elif math.isnan(schema.gear_ratio):
            raise schema.fault("gear_ratio", "required, as no coupling joins input and output")
        self.efficiency = schema.mesh_efficiency ** (len(member.path) if member else 1)

        dof = model.jnt_dofadr[self.input]
        if self.settings.damping is not None:
            model.dof_damping[dof] = self.settings.damping
        self.damping = float(model.dof_damping[dof])
        self.motion: Motion = Sine(self.settings)
        if duty := self.settings.duty_cycle:
            self.motion = DutyCycle(Path(duty), self.input_units, self.output_units)
        tune(schema, self.train, self.output, self.motion, self.efficiency)
        if schema.tuning:
            # The import made these as stiff as its own step allowed.
            for solref in (model.eq_solref, model.dof_solref):
                solref[np.isclose(solref[:, 0], 2 * model.opt.timestep, atol=0), 0] = (
                    2 * self.settings.timestep
                )
        model.opt.timestep = self.settings.timestep
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)
        if self.efficiency < 1:
            # By default MuJoCo's dry friction is so soft that light gears would hardly feel it.
            model.dof_solimp[dof], model.dof_solref[dof] = RIGID, (2 * model.opt.timestep, 1)
        self.data = mujoco.MjData(model)
        self._rig = self._connect()

    def _joint(self, key: str) -> int:
        return find_joint(
            self.model, getattr(self.schema, key), self.schema.fault(key, self.schema.model)
        )

    def _connect(self) -> Rig:
        model, data = self.model, self.data
        joints = self.input, self.output, self.input if self.planet is None else self.planet
        shafts = [Shaft(int(model.jnt_qposadr[j]), int(model.jnt_dofadr[j])) for j in joints]
        return Rig(
            address_of("mj_step"),
            model._address,
            data._address,
            **{name: getattr(data, name) for name in Rig._fields[3:9]},
            dof_frictionloss=model.dof_frictionloss,
            input=shafts[0],
            output=shafts[1],
            planet=shafts[2],
            input_motor=find_motor(model, self.schema, "input_motor", self.input),
            load_motor=find_motor(model, self.schema, "load_motor", self.output),
            kp=float(self.settings.kp),
            kd=float(self.settings.kd),
            own_friction=float(model.dof_frictionloss[shafts[0].dof]),
            efficiency=self.efficiency,
            ratio=self.schema.gear_ratio,
        )

    def steps_in(self, seconds: float) -> int:
        """The number of whole timesteps in this many seconds."""
        return int(seconds / self.settings.timestep + 1e-6)

    def check_length(self, max_steps: int = MAX_STEPS) -> int:
        """The number of steps in the run. Raises `InputError` if it is outside the limits."""
        steps, settings = self.steps_in(self.motion.duration), self.settings
        if not _FEWEST_STEPS <= steps <= max_steps:
            raise self.schema.fault(
                f"simulation.{'duty_cycle' if settings.duty_cycle else 'duration'}",
                f"{self.motion.duration:g} s at a timestep of {settings.timestep:g} s is"
                f" {steps:,} steps; the limit is {_FEWEST_STEPS} to {max_steps:,}",
            )
        return steps

    def run(self, max_steps: int = MAX_STEPS) -> tuple[Rows, RunFaults]:
        """Run the whole motion. Returns a row for each step, and the faults that were flagged."""
        rows = np.empty(self.check_length(max_steps), row_type(self.planet is not None))
        faults, done = RunFaults(), 0
        for block in self.blocks(len(rows), faults):
            rows[done : done + len(block)] = block
            done += len(block)
        return rows, faults

    def blocks(
        self, steps: int, faults: RunFaults, peak_load: float | None = None
    ) -> Iterator[Rows]:
        """Run from the start and yield the rows in blocks, each of which overwrites the last.

        `peak_load`, N·m or N, scales the load to that peak. Faults are flagged as they occur.
        """
        self._refuse_unstable_gains()
        self.train.place(self.data, *self.motion.start)
        self.model.dof_frictionloss[self._rig.input.dof] = self._rig.own_friction
        buffer = np.empty(_BLOCK, row_type(self.planet is not None))
        planet, withheld = np.empty((2, _BLOCK, 2))
        settled = int(steps * self.motion.settling)
        for first in range(0, steps, _BLOCK):
            rows = buffer[: steps - first]
            rows["time"] = (first + np.arange(len(rows))) * self.settings.timestep
            rows["q_ref"], rows["qd_ref"], load = self.motion.sample(rows["time"])
            if peak_load is not None:
                own = self.motion.peak_load
                load = load * (peak_load / own) if own else np.full_like(load, peak_load)
            drive(self._rig, rows, load, planet, withheld)
            if self.planet is not None:
                rows["planet_q"], rows["planet_qd"] = planet[: len(rows)].T
            self._refuse_divergence(rows)
            if first + len(rows) > settled:
                late = slice(max(settled - first, 0), len(rows))
                self._flag_faults(faults, rows[late], load[late], withheld[late])
            yield rows

    def _flag_faults(self, faults: RunFaults, rows: Rows, load: Array, withheld: Array) -> None:
        model, torque = self.model, rows["tau_in"]
        faults.motor_saturated |= _exceeds(withheld[:, 0], 1e-9 * np.abs(torque).max())
        faults.load_clipped |= _exceeds(withheld[:, 1], 1e-9 * np.abs(load).max())
        # A joint's own clamp acts after the actuator's force is recorded.
        if model.jnt_actfrclimited[self.input]:
            faults.motor_saturated |= goes_outside(torque, model.jnt_actfrcrange[self.input])
        if model.jnt_actfrclimited[self.output]:
            faults.load_clipped |= goes_outside(load, model.jnt_actfrcrange[self.output])
        stops = self.train.travel(list(self.train.members))
        if stops and not model.opt.disableflags & int(mujoco.mjtDisableBit.mjDSBL_LIMIT):
            faults.reached_stop |= goes_outside(rows["input_q"], stops)

    def _refuse_unstable_gains(self) -> None:
        """Semi-implicit Euler is stable only while kp h² + 2 kd h < 4 J + 2 b h."""
        settings, step = self.settings, self.settings.timestep
        inertia = instant_inertia(self.train, self.motion.start[0])
        damping = self.train.rates**2 @ self.model.dof_damping
        if settings.kp * step**2 + 2 * settings.kd * step > 1.02 * (
            4 * inertia + 2 * damping * step
        ):
            raise self._diverged(f"as the input's inertia is only {inertia:.3g}")

    def _refuse_divergence(self, rows: Rows) -> None:
        if self.data.warning.number.any():
            warning = np.flatnonzero(self.data.warning.number)[0]
            text = mujoco.mju_warningText(int(warning), self.data.warning[warning].lastinfo)
            raise self._diverged(f"and MuJoCo says {text!r}")
        # Limits on the motor, or a short run, can keep an unstable loop finite.
        changes = np.diff(rows["tau_in"][-_RINGING:])
        if len(changes) > _FEWEST_STEPS and np.all(changes[1:] * changes[:-1] < 0):
            size = np.abs(changes)
            if size[-1] >= 0.99 * size[0] and size[-1] > 0.5 * np.abs(rows["tau_in"]).max():
                raise self._diverged("so that the torque reverses at every step")

    def _diverged(self, cause: str) -> DivergedError:
        settings = self.settings
        fault = self.schema.fault(
            "simulation",
            f"the run diverges with kp {settings.kp:g} and kd {settings.kd:g} at a timestep of"
            f" {settings.timestep:g} s, {cause}. Lower the gains or the timestep, or leave them out"
            " to have them derived",
        )
        return DivergedError(fault)


def _exceeds(values: Array, tolerance: float) -> bool:
    return goes_outside(values, (-tolerance, tolerance))


def goes_outside(values: Array, limits: Range) -> bool:
    """Whether any of the values lies outside the (low, high) limits."""
    return bool(values.min() < limits[0] or values.max() > limits[1])
