"""What a vehicle can do in still water, from its thrusters and its drag."""

import math

from rov_common.vehicle.axes import HEAVE, PITCH, SURGE, SWAY, Envelope
from rov_common.vehicle.hull import Damping, hull_of
from rov_common.vehicle.vehicle import Vehicle

_PITCH_SINE = 0.18  # of the steady pitch that following the bed may cause
_LEAST_CLIMB = 0.05  # m/s


def steady_rate(damping: Damping, axis: int, push: float) -> float:
    """The speed at which damping balances a force, or the rate at which it balances a moment."""
    linear, quadratic = damping.linear[axis], damping.quadratic[axis]
    resistance = linear + math.sqrt(linear**2 + 4 * quadratic * push)
    return 2 * push / resistance if resistance > 0 else math.inf


class Capability:
    """What a vehicle can do in still water.

    Attributes:
        positive, negative: (6,) the largest pure force or moment each way on each axis.
        top_speed: m/s ahead.
        climb_rate: m/s up or down that it keeps with ease.
    """

    def __init__(self, vehicle: Vehicle, water_density: float) -> None:
        self.hull = hull_of(vehicle, water_density)
        self.lag = vehicle.thruster_lag
        self.length = vehicle.size[0]
        envelope = Envelope(vehicle.thruster_matrix, *vehicle.thrust_limits)
        self.negative, self.positive = envelope.limits()
        self.top_speed = steady_rate(self.hull.drag, 0, float(self.positive[SURGE]))
        spare = self.either_way(HEAVE) - abs(self.hull.buoyancy - self.hull.weight)
        self.climb_rate = min(0.5 * steady_rate(self.hull.drag, 2, max(spare, 1.0)), 0.5)

    @property
    def level_speed(self) -> float:
        """The speed above which the Munk moment tips a hull whose pitch is not driven, m/s."""
        hull = self.hull
        excess = hull.mass[HEAVE] - hull.mass[SURGE]
        if self.either_way(PITCH) > 0 or excess <= 0:
            return math.inf
        return math.sqrt(max(hull.buoyancy * hull.centre_of_buoyancy[2], 0.0) / excess)

    def following_rate(self, speed: float) -> float:
        """The rate of climb, m/s, at which it may follow the bed while it makes `speed` m/s ahead.

        The Munk moment of both together tips a hull whose pitch is not driven.
        """
        return min(self.climb_rate, max(_PITCH_SINE * self.level_speed**2 / speed, _LEAST_CLIMB))

    @property
    def has_sway(self) -> bool:
        """Whether its thrusters can push it sideways, both ways."""
        return self.either_way(SWAY) > 0

    def yaw_rate(self, damping_gain: float, limit: float) -> float:
        """The rate of a long turn, rad/s, which drag keeps under the controller's `limit`."""
        linear, quadratic = self.hull.spin_drag
        damped = Damping((0.0, 0.0, linear[2] + damping_gain), quadratic)
        return steady_rate(damped, 2, damping_gain * limit) if damping_gain else limit

    def either_way(self, axis: int) -> float:
        """The force or moment that it can give in both directions on an axis, N or N m."""
        return float(min(self.positive[axis], self.negative[axis]))
