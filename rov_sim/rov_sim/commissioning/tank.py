"""A test tank: short pulses of thrust from rest, and the wrench that the motion shows."""

import mujoco
import numpy as np

from rov_common.arrays import Array
from rov_common.errors import RovError
from rov_common.frames import AT_REST
from rov_common.vectors import ZERO
from rov_common.vehicle.hull import loads
from rov_common.vehicle.vehicle import Vehicle
from rov_guidance.site.chart import Chart
from rov_sim.plant.plant import Plant
from rov_sim.plant.sea import still_water
from rov_sim.plant.world import World

#: Seconds. Under a steady push the Munk moment would pitch even a healthy hull.
PULSE = 0.25
_STEP = 0.0025
_DEPTH = -100.0
_DENSITY = 1000.0
# Pulses are sized to reach no more than this, so that the hull's own forces stay small.
_GENTLE = np.array([0.02] * 3 + [0.03] * 3)  # m/s and rad/s


class Tank:
    """Still water, with the vehicle trimmed neutral and level, and built as its file says."""

    def __init__(self, vehicle: Vehicle) -> None:
        # One lag for all makes the pulse's wrench constant in direction.
        thrusters = [t.model_copy(update={"lag": vehicle.thruster_lag}) for t in vehicle.thrusters]
        trim = {
            "volume": vehicle.mass / _DENSITY,
            "centre_of_buoyancy": (0.0, 0.0, vehicle.centre_of_buoyancy[2]),
            "thrusters": thrusters,
        }
        world = World(
            _DENSITY,
            still_water(),
            Chart(np.full((2, 2), 10 * _DEPTH), (-1.0, -1.0, 1.0, 1.0)),
            _STEP,
        )
        self._plant = Plant(
            vehicle.model_copy(update=trim), world, AT_REST._replace(position=(0.0, 0.0, _DEPTH))
        )
        self._start = self._plant.data.qpos.copy()
        hull, lag = self._plant.body.hull, vehicle.thruster_lag
        self._mass = np.array([*hull.mass, *hull.inertia])
        # The seconds at full thrust that the lagged pulse amounts to.
        self._effective = PULSE + (lag * np.expm1(-PULSE / lag) if lag else 0.0)

    def gentle_size(self, wrench: Array) -> float:
        """The multiple of a (6,) wrench that makes a gentle pulse."""
        return float(1 / np.max(np.abs(wrench) * self._effective / self._mass / _GENTLE))

    def pulse(self, thrust: Array) -> tuple[Array, Array]:
        """The (6,) twist that these commands leave, and the wrench that would explain it."""
        plant = self._plant
        mujoco.mj_resetData(plant.model, plant.data)
        plant.data.qpos, plant.thrusters.thrust[:] = self._start, 0.0

        hull_loads = [np.zeros(6)]
        for _ in range(round(PULSE / _STEP)):
            if not plant.advance(thrust, 1):
                raise RovError(f"The test pulse failed. {plant.failure()[1]}")
            motion = plant.motion
            force, torque = loads(plant.body.hull, motion, ZERO)
            turning = self._mass[:3] * np.cross(motion.spin, motion.velocity)
            hull_loads.append(np.array([*(force - turning), *torque]))
        twist = np.array([*motion.velocity, *motion.spin])
        impulse = (np.sum(hull_loads, axis=0) - hull_loads[-1] / 2) * _STEP
        return twist, (self._mass * twist - impulse) / self._effective
