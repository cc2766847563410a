"""The rule that turns a vehicle's figures into gains and limits."""

import math

from rov_common.vehicle.axes import HEAVE, PITCH, ROLL, SURGE, SWAY, YAW, Envelope
from rov_common.vehicle.hull import Damping, hull_of
from rov_common.vehicle.vehicle import Vehicle
from rov_guidance.control.control import Gains

# Real odometry is late too, so even instant thrusters get no more bandwidth than this lag allows.
_LEAST_LAG = 0.1  # s


def _steady_rate(damping: Damping, axis: int, push: float) -> float:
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
        self.top_speed = _steady_rate(self.hull.drag, 0, float(self.positive[SURGE]))
        spare = self.either_way(HEAVE) - abs(self.hull.buoyancy - self.hull.weight)
        self.climb_rate = min(0.5 * _steady_rate(self.hull.drag, 2, max(spare, 1.0)), 0.5)

    @property
    def level_speed(self) -> float:
        """m/s above which the Munk moment beats the righting moment, if pitch is not driven."""
        hull = self.hull
        excess = hull.mass[HEAVE] - hull.mass[SURGE]
        if self.either_way(PITCH) > 0 or excess <= 0:
            return math.inf
        return math.sqrt(max(hull.buoyancy * hull.centre_of_buoyancy[2], 0.0) / excess)

    @property
    def has_sway(self) -> bool:
        return self.either_way(SWAY) > 0

    def yaw_rate(self, damping_gain: float, limit: float) -> float:
        """rad/s in a long turn, where drag keeps it under the controller's limit."""
        linear, quadratic = self.hull.spin_drag
        damped = Damping((0.0, 0.0, linear[2] + damping_gain), quadratic)
        return _steady_rate(damped, 2, damping_gain * limit) if damping_gain else limit

    def either_way(self, axis: int) -> float:
        return float(min(self.positive[axis], self.negative[axis]))


class Tuning:
    """Each loop is as fast as the thrusters' lag allows, and no faster than their force allows."""

    def __init__(self, capability: Capability, cruise_speed: float, latency: float) -> None:
        self._able = capability
        self._speed = min(cruise_speed, capability.top_speed)
        self._delay = max(capability.lag, _LEAST_LAG) + latency
        self._mass = max(capability.hull.mass[SURGE], capability.hull.mass[SWAY])
        push = (capability.either_way(SURGE) or float(capability.positive[SURGE])) / self._mass

        #: Of the speed loop, rad/s.
        self.bandwidth = min(0.4 / self._delay, 4 * push / self._speed)
        self.acceleration = min(0.25 * push, self._speed * self.bandwidth / 3)
        # With no sway, the way back to the lane is through the slower heading loop.
        seconds_ahead = (3 if capability.has_sway else 7) / self.bandwidth
        self.lookahead = max(self._speed * seconds_ahead, capability.length)
        # The vehicle coasts this far, at 15 % of its speed, while it changes direction.
        self.accept_radius = 0.15 * self._speed / self.bandwidth

    def gains(self) -> Gains:
        able = self._able
        depth_kp, depth_kd = self._proportional_derivative(HEAVE, saturating_error=0.2)
        roll_kp, roll_kd = self._proportional_derivative(ROLL, saturating_error=0.2)
        pitch_kp, pitch_kd = self._proportional_derivative(PITCH, saturating_error=0.2)
        heading_kp, heading_kd = self._proportional_derivative(YAW, saturating_error=0.5)
        speed_kp = self._mass * self.bandwidth
        # Turning shares its thrusters with surge, so its drag may take only a fifth of them.
        affordable_yaw_rate = _steady_rate(able.hull.spin_drag, 2, 0.2 * able.either_way(YAW))
        return Gains(
            speed_kp=speed_kp,
            speed_ki=speed_kp * self.bandwidth / 10,
            heading_kp=heading_kp,
            heading_kd=heading_kd,
            depth_kp=depth_kp,
            depth_ki=depth_kp * self.bandwidth / 15,
            depth_kd=depth_kd,
            roll_kp=roll_kp,
            roll_kd=roll_kd,
            pitch_kp=pitch_kp,
            pitch_kd=pitch_kd,
            current_gain=self.bandwidth,
            max_force=float(max(able.positive[SURGE], able.negative[SURGE])),
            max_vertical_force=float(max(able.positive[HEAVE], able.negative[HEAVE])),
            max_yaw_torque=able.either_way(YAW),
            max_yaw_rate=min(affordable_yaw_rate, 0.13 / self._delay),
        )

    def _proportional_derivative(self, axis: int, saturating_error: float) -> tuple[float, float]:
        """Critically damped, and soft enough not to saturate below that error (m or rad)."""
        inertia = (*self._able.hull.mass, *self._able.hull.inertia)[axis]
        stiffest = self._able.either_way(axis) / saturating_error
        frequency = min(0.28 / self._delay, math.sqrt(stiffest / inertia))
        # Feed-forward cancels the Munk moment late, which acts as negative damping.
        surge, sway, heave = self._able.hull.mass
        munk = max({PITCH: heave - surge, YAW: sway - surge}.get(axis, 0.0), 0.0) * self._speed**2
        return inertia * frequency**2, 2 * inertia * frequency + munk * self._delay * (stiffest > 0)
