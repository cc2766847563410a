"""From thrust to pulse width, shaft speed and power."""

import math
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.vehicle.vehicle import Vehicle

PWM, RPM, POWER = range(3)

_STEPS = 128


class Curves(NamedTuple):
    """Every thruster's pulse width, shaft speed and power against thrust, as look-up tables.

    They are sampled evenly in the square root of thrust, in which they are all but straight.
    """

    samples: Array  # [thruster, reverse or forward, quantity, step]
    per_newton: Array  # [thruster, reverse or forward]: one over the largest thrust
    neutral: Array  # (n,), µs


def curves_of(vehicle: Vehicle) -> Curves:
    """Sample the thrust curves of a vehicle into look-up tables."""
    curves, shares = vehicle.thrust_curves, np.linspace(0, 1, _STEPS + 1) ** 2
    branches = [(curve.reverse, curve.forward) for curve in curves]
    samples = [
        [
            [np.interp(shares * b.force[-1], b.force, each) for each in (b.pwm, b.rpm, b.power)]
            for b in pair
        ]
        for pair in branches
    ]
    per_newton = [[1 / (b.force[-1] or math.inf) for b in pair] for pair in branches]
    table, neutral = np.array(samples), np.array([curve.neutral for curve in curves])
    for i in np.flatnonzero([thruster.pwm_reversed for thruster in vehicle.thrusters]):
        table[i, :, PWM] = 2 * neutral[i] - table[i, :, PWM]
    return Curves(table, np.array(per_newton), neutral)


@law
def look_up(curves: Curves, index: int, quantity: int, thrust: float) -> float:
    """A thruster's pulse width, µs, shaft speed, rpm (NaN if unknown), or power, W, at `thrust` N.

    `quantity` is PWM, RPM or POWER.
    """
    if thrust == 0.0:
        return float(curves.neutral[index]) if quantity == PWM else 0.0
    side = int(thrust > 0.0)
    place = _STEPS * math.sqrt(min(abs(thrust) * curves.per_newton[index, side], 1.0))
    step = min(int(place), _STEPS - 1)
    below = curves.samples[index, side, quantity, step]
    above = curves.samples[index, side, quantity, step + 1]
    return float(below + (place - step) * (above - below))


@law
def total_power(curves: Curves, thrust: Array) -> float:
    """The electrical power, W, that the thrusters together draw at (n,) thrusts in N."""
    total = 0.0
    for i in range(len(thrust)):
        total += look_up(curves, i, POWER, thrust[i])
    return total


@law
def fill_operating_points(curves: Curves, thrust: Array, points: Array) -> None:
    """Fill (3, n) `points` with each thruster's pulse width, µs, signed rpm and power, W."""
    for i in range(len(thrust)):
        points[PWM, i] = round(look_up(curves, i, PWM, thrust[i]))
        points[RPM, i] = math.copysign(look_up(curves, i, RPM, thrust[i]), thrust[i])
        points[POWER, i] = look_up(curves, i, POWER, thrust[i])
