"""Which of a solution's figures the log supports, and the mistakes that it gives away."""

from dataclasses import dataclass

import numpy as np

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_common.vehicle.axes import AXES, ROLL
from rov_common.vehicle.vehicle import Vehicle
from rov_sim.fitting.log import ANGLE_COLUMNS, RATE_COLUMNS, PoolLog, noise_of
from rov_sim.fitting.solver import (
    LINEAR,
    MASS,
    QUADRATIC,
    Solution,
    rms_error,
    unknowns_of,
)

_HELD = 1.5  # s in all for which a speed or a push must last, to count as reached
_LEAST_SPEED = (0.05,) * 3 + (0.1,) * 3  # m/s and rad/s
_LEAST_PUSH = 0.01  # of all that the thrusters give on the axis
_MAX_RELATIVE_SD = 0.15  # one standard deviation, as a share of the figure
_WORST_MISFIT = 0.3  # of the motion
# A figure that is this many times off what is expected shows a mistake in the log.
_DRAG_FACTOR = (6.0,) * 3 + (30.0,) * 3
_MASS_FACTOR = 6.0


@dataclass(frozen=True)
class AxisFit:
    """The fit on one axis, in SI units. Each `_sd` is one standard deviation."""

    axis: str
    mass_fitted: bool
    drag_fitted: bool
    reason: str  # why the mass or the drag was not fitted; empty if both were
    total_mass: float  # kg or kg m², rigid and added together
    total_mass_sd: float
    speed: float  # m/s or rad/s, the highest that the vehicle kept up
    steady_drag: float  # N or N m, at that speed
    steady_drag_sd: float
    noise: float  # m/s or rad/s
    rms_error: float  # m/s or rad/s


def _reached(values: Array, seconds: Array) -> float:
    order = np.argsort(-np.abs(values))
    place = np.searchsorted(np.cumsum(seconds[order]), _HELD)
    return float(abs(values[order[min(int(place), len(order) - 1)]]))


def _are_opposed(a: Array, b: Array) -> bool:
    return bool(a @ b < -0.15 * np.linalg.norm(a) * np.linalg.norm(b))


def _check_angles(log: PoolLog) -> None:
    for name, angle, rate in zip(ANGLE_COLUMNS, log.angles.T, log.rates.T[ROLL:], strict=False):
        known = np.isfinite(angle + rate)
        is_turning = (np.abs(rate[known]) > 3 * _LEAST_SPEED[ROLL]).sum() > 1
        if is_turning and _are_opposed(np.gradient(np.unwrap(angle[known])), rate[known]):
            raise InputError(f"{name}: falls while its rate is positive; check its sign")


def _drag_at(speed: float, axis: int) -> Array:
    """The weights of the unknowns that give the steady drag."""
    weights = np.zeros(QUADRATIC[-1] + 1)
    weights[LINEAR[axis]], weights[QUADRATIC[axis]] = speed, speed**2
    return weights


class _AxisChecker:
    def __init__(self, vehicle: Vehicle, log: PoolLog, solution: Solution) -> None:
        self.vehicle, self.log, self.solution = vehicle, log, solution
        self.noise = noise_of(log.rates)
        self.error = rms_error(solution.course, solution.predicted)
        self.most_push = np.abs(vehicle.thruster_matrix) @ vehicle.rated_limits[1]
        self.wrong_signs: list[int] = []
        self.wrong_units: list[str] = []

    def judge(self, axis: int) -> AxisFit:
        log, solution, course = self.log, self.solution, self.solution.course
        rows = course.scored[:, axis]
        rate, push = log.rates[rows, axis], course.wrench[rows, axis]
        seconds = np.minimum(np.gradient(log.time[rows]), 0.5) if len(rate) > 1 else np.zeros(0)
        speed = _reached(solution.predicted[rows, axis], seconds) if len(seconds) else 0.0
        weights = _drag_at(speed, axis)
        count = len(weights)
        drag = float(weights @ solution.values[:count])
        drag_sd = float(np.sqrt(weights @ solution.covariance[:count, :count] @ weights))
        mass, mass_sd = float(solution.values[MASS[axis]]), float(solution.deviations[MASS[axis]])

        if not len(seconds):
            reason = f"the log has no {RATE_COLUMNS[axis]}"
        elif (
            _reached(rate, seconds) < max(5 * self.noise[axis], _LEAST_SPEED[axis])
            or _reached(push, seconds) <= _LEAST_PUSH * self.most_push[axis]
        ):
            reason = "the log does not excite it"
        else:
            reason = self._reason_to_reject(axis, rate, push, speed, (drag, drag_sd))
        drag_fitted = not reason and drag_sd < _MAX_RELATIVE_SD * drag
        mass_fitted = drag_fitted and mass_sd < _MAX_RELATIVE_SD * mass
        if not reason and not mass_fitted:
            lacking = "changes of speed" if drag_fitted else "steady runs"
            reason = f"the log does not excite it enough, and needs more {lacking}"
        noise, error = float(self.noise[axis]), float(self.error[axis])
        figures = (mass, mass_sd, speed, drag, drag_sd, noise, error)
        return AxisFit(AXES[axis], mass_fitted, drag_fitted, reason, *figures)

    def _reason_to_reject(
        self, axis: int, rate: Array, push: Array, speed: float, drag: tuple[float, float]
    ) -> str:
        unexplained = np.sqrt(max(self.error[axis] ** 2 - self.noise[axis] ** 2, 0.0))
        misfit = unexplained / np.sqrt(np.mean(rate**2))
        implausible = self._implausible_figure(axis, speed, *drag)
        # An autopilot that holds an axis also pushes against its motion, but then the fit is good.
        opposed = _are_opposed(rate, push)
        if opposed and (implausible or misfit > _WORST_MISFIT):
            self.wrong_signs.append(axis)
        if misfit > _WORST_MISFIT:
            return f"the fit misses {misfit:.0%} of it; is a thruster reversed, or a wall near?"
        if implausible:
            self.wrong_units.append(implausible)
        return ""

    def _implausible_figure(self, axis: int, speed: float, drag: float, drag_sd: float) -> str:
        vehicle, weights = self.vehicle, _drag_at(speed, axis)
        own = float(weights @ unknowns_of(vehicle)[: len(weights)])
        low, high = sorted([own, vehicle.open_frame.quadratic_damping()[axis] * speed**2])
        if drag + 3 * drag_sd < low / _DRAG_FACTOR[axis] or (
            drag - 3 * drag_sd > high * _DRAG_FACTOR[axis]
        ):
            return f"{RATE_COLUMNS[axis]}: gives {drag / high:.2g} times the drag of such a hull"
        mass, doubt = self.solution.values[MASS[axis]], self.solution.deviations[MASS[axis]]
        if axis < ROLL and mass + 3 * doubt < 0.9 * vehicle.mass:
            return f"{RATE_COLUMNS[axis]}: gives a mass of {mass:.3g} kg, less than that in air"
        if mass - 3 * doubt > _MASS_FACTOR * unknowns_of(vehicle)[MASS[axis]]:
            return f"{RATE_COLUMNS[axis]}: gives {mass:.3g} as its inertia, far too much"
        return ""


def judge(vehicle: Vehicle, log: PoolLog, solution: Solution) -> list[AxisFit]:
    """Judge the fit on each of the six axes. Raises `InputError` on a wrong sign or unit."""
    checker = _AxisChecker(vehicle, log, solution)
    fits = [checker.judge(axis) for axis in range(6)]
    if checker.wrong_signs:
        raise InputError(
            f"{', '.join(RATE_COLUMNS[axis] for axis in checker.wrong_signs)}: the vehicle moves"
            " against its thrust. Check the sign of the thrusts, and whether the log is"
            " forward-left-up or needs --frame frd"
        )
    _check_angles(log)
    if checker.wrong_units:
        raise InputError(f"{checker.wrong_units[0]}; check that the log is in N, s, m/s and rad/s")
    return fits
