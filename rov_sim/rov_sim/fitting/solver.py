"""The coefficients that best predict a log, and their covariance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from rov_common.arrays import Array
from rov_common.vectors import Vec3
from rov_common.vehicle.axes import ROLL, YAW
from rov_common.vehicle.hull import Damping, Hull, hull_of
from rov_common.vehicle.vehicle import Vehicle
from rov_sim.fitting.log import LEAST_NOISE, PoolLog, noise_of
from rov_sim.fitting.prediction import Course, Timing, course_of, predict

#: Where each lies among the unknowns. MASS is rigid and added together, and BUOYANCY is in N.
MASS, LINEAR, QUADRATIC = (np.arange(6) + start for start in (0, 6, 12))
BUOYANCY, CENTRE, LAG, BEND = 18, np.arange(19, 22), 22, 23

_PRIOR_WIDTH = 3.0  # typical sizes: it only settles what the log says nothing about
_OUTLIER = 4.0  # standard deviations, beyond which an error counts for less
_STRETCH = 3.0  # s: errors further apart than this are taken as independent


@dataclass(frozen=True)
class Solution:
    """The fitted unknowns with their covariance, and the motion that they predict."""

    values: Array  # (24,) in SI units, indexed by MASS, LINEAR and the rest
    covariance: Array  # (24, 24)
    course: Course
    predicted: Array  # (k, 6): body velocity, m/s, and spin, rad/s

    @property
    def deviations(self) -> Array:
        """The standard deviation of each unknown, (24,)."""
        return np.sqrt(np.diag(self.covariance))


def unknowns_of(vehicle: Vehicle) -> Array:
    """The (24,) unknowns of a fit, at the values that the vehicle's file gives them."""
    hull = hull_of(vehicle, vehicle.water_density)
    return np.hstack(
        [
            *(hull.mass, hull.inertia, hull.drag.linear, hull.spin_drag.linear),
            *(hull.drag.quadratic, hull.spin_drag.quadratic),
            *(hull.buoyancy, hull.centre_of_buoyancy, vehicle.thruster_lag, 0.0),
        ]
    )


def rms_error(course: Course, predicted: Array) -> Array:
    """The (6,) RMS error of (k, 6) predicted rates, m/s and rad/s, and at least LEAST_NOISE."""
    squares = np.square(predicted - course.rates) * course.scored
    mean = squares.sum(axis=0) / np.maximum(course.scored.sum(axis=0), 1)
    return np.asarray(np.maximum(np.sqrt(mean), LEAST_NOISE))


class _Problem:
    def __init__(self, vehicle: Vehicle, log: PoolLog, is_commanded: bool) -> None:
        self.course, self.time = course_of(log, is_commanded=is_commanded), log.time
        self.hull = hull_of(vehicle, vehicle.water_density)
        self.prior = unknowns_of(vehicle)
        drag = np.maximum(self.prior[QUADRATIC], vehicle.open_frame.quadratic_damping())
        trim = [0.05 * self.hull.weight, *[0.1 * vehicle.size[2]] * 3]
        self.typical = np.hstack([self.prior[MASS], 0.3 * drag, drag, trim, Timing(0.1, 1.0)])
        self.lowest = np.zeros_like(self.prior)
        # A mass below the mass in air is let through, as it shows that a unit is wrong.
        self.lowest[MASS] = 0.1 * self.prior[MASS]
        self.lowest[CENTRE], self.lowest[BEND] = -np.inf, -1.0
        self.free = np.ones(len(self.prior), dtype=bool)
        self.free[MASS] = self.free[LINEAR] = self.free[QUADRATIC] = log.logged
        self.free[CENTRE] = log.logged[ROLL:YAW].any()
        self.free[[LAG, BEND]] = is_commanded, not is_commanded

    def predict(self, values: Array) -> Array:
        def triple(places: NDArray[np.int_]) -> Vec3:
            x, y, z = values[places].tolist()
            return x, y, z

        hull: Hull = self.hull._replace(
            mass=triple(MASS[:3]),
            inertia=triple(MASS[3:]),
            drag=Damping(triple(LINEAR[:3]), triple(QUADRATIC[:3])),
            spin_drag=Damping(triple(LINEAR[3:]), triple(QUADRATIC[3:])),
            is_ellipsoid=False,
            buoyancy=float(values[BUOYANCY]),
            centre_of_buoyancy=triple(CENTRE),
        )
        return predict(hull, Timing(float(values[LAG]), float(values[BEND])), self.course)

    def solve(self, start: Array, spread: Array, tolerance: float) -> Solution:
        """`spread` is (6,): the size of error to expect on each axis."""
        free, typical = self.free, self.typical[self.free]
        rows, axes = np.nonzero(self.course.scored)
        places, weights = 6 * rows + axes, 1 / (_OUTLIER * spread[axes])
        measured = self.course.rates.take(places)

        # The solver sees each unknown as 1 at the prior, and in steps of its typical size.
        def scaled(values: Array) -> Array:
            return np.asarray(1 + (values - self.prior)[free] / typical)

        def unscaled(x: Array) -> Array:
            values = self.prior.copy()
            values[free] += (x - 1) * typical
            return np.maximum(values, self.lowest)

        def residuals(x: Array) -> Array:
            errors = (self.predict(unscaled(x)).take(places) - measured) * weights
            return np.hstack([_OUTLIER * np.arcsinh(errors), (x - 1) / _PRIOR_WIDTH])

        bounds = (scaled(self.lowest), np.inf)
        inside = np.maximum(scaled(start), bounds[0] + 0.01)
        found = least_squares(residuals, inside, bounds=bounds, ftol=tolerance, max_nfev=25)
        covariance = np.zeros((len(free), len(free)))
        scatter = _covariance(found.jac, found.fun, (self.time[rows] // _STRETCH).astype(int))
        covariance[np.ix_(free, free)] = scatter * np.outer(typical, typical)
        values = unscaled(found.x)
        return Solution(values, covariance, self.course, self.predict(values))


def _covariance(jacobian: Array, residuals: Array, stretch: Array) -> Array:
    """The sandwich estimate, which holds though errors are correlated within each stretch.

    A few manoeuvres can make it too small by chance, so no variance is put below the plain one.
    """
    count = len(stretch)
    plain = np.linalg.inv(jacobian.T @ jacobian)
    scores = jacobian[:count] * residuals[:count, None]
    sums = np.add.reduceat(scores, np.unique(stretch, return_index=True)[1])
    sandwich = plain @ (sums.T @ sums + jacobian[count:].T @ jacobian[count:]) @ plain
    widening = np.sqrt(np.maximum(np.diag(plain) / np.diag(sandwich), 1.0))
    return np.asarray(sandwich * np.outer(widening, widening))


def solve(vehicle: Vehicle, log: PoolLog, is_commanded: bool | None = None) -> Solution:
    """Fit a vehicle's coefficients to a log, by robust least squares.

    If it is not known whether the thrust is commanded or delivered, the better fit decides.
    """
    readings = [True, False] if is_commanded is None else [is_commanded]
    problems = [_Problem(vehicle, log, reading) for reading in readings]
    # Until there is a fit, the error to expect is the noise and a tenth of the motion.
    spread = np.hypot(noise_of(log.rates), 0.1 * problems[0].course.rates.std(axis=0) + 0.01)
    drafts = [problem.solve(problem.prior, spread, 1e-3) for problem in problems]
    errors = [rms_error(draft.course, draft.predicted) for draft in drafts]
    best = int(np.argmin(np.square(errors / spread).sum(axis=1)))
    return problems[best].solve(drafts[best].values, errors[best], 1e-5)
