"""The baseline: `basic` flown the way a script of one's own would, in interpreted NumPy.

LOS guidance, speed PI, heading PD and depth PID with fixed gains. It has our step and our control
period, and does less: the force is applied straight to the hull, with no thrusters or added mass.
"""

import math
from typing import NamedTuple

import mujoco
import numpy as np

MODEL = """
<mujoco>
  <option timestep="0.01" density="1000" viscosity="0.001"/>
  <worldbody>
    <body pos="0 0 -5">
      <freejoint/>
      <geom type="box" size="0.4 0.3 0.2" mass="150"
            fluidshape="ellipsoid" fluidcoef="3.116 1.124 1.536 0.108 0.4"/>
    </body>
  </worldbody>
</mujoco>"""
WAYPOINTS = np.array([[0, 0], [40, 0], [40, 8], [0, 8], [0, 16], [40, 16]], dtype=float)
LOOKAHEAD, ACCEPT_RADIUS, SWATH, CELL = 4.0, 1.5, 10.0, 0.5
WEIGHT = 150 * 9.81
STEPS_PER_CYCLE = 2


class Run(NamedTuple):
    duration: float
    distance: float
    coverage: float


def fly_reference() -> Run:
    model = mujoco.MjModel.from_xml_string(MODEL)
    data, dt = mujoco.MjData(model), STEPS_PER_CYCLE * model.opt.timestep
    east, north = np.meshgrid(np.arange(CELL / 2, 40, CELL), np.arange(CELL / 2, 16, CELL))
    covered = np.zeros(east.shape, dtype=bool)
    leg, speed_integral, depth_integral = 0, np.zeros(2), 0.0
    track, marked = [], np.full(2, np.inf)

    while True:
        position = data.qpos[:2].copy()
        if np.linalg.norm(WAYPOINTS[leg + 1] - position) < ACCEPT_RADIUS:
            leg += 1
            if leg == len(WAYPOINTS) - 1:
                break
        start, end = WAYPOINTS[leg], WAYPOINTS[leg + 1]
        length = np.linalg.norm(end - start)
        along = (end - start) / length
        aim = start + min((position - start) @ along + LOOKAHEAD, length) * along - position
        heading = math.atan2(aim[1], aim[0])

        error = np.array([math.cos(heading), math.sin(heading)]) - data.qvel[:2]
        speed_integral = np.clip(speed_integral + error * dt, -2, 2)
        force = 320 * error + 150 * speed_integral
        force *= min(1.0, 1500 / max(np.linalg.norm(force), 1e-9))
        w, x, y, z = data.qpos[3:]
        yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        torque = 320 * math.remainder(heading - yaw, math.tau) - 140 * data.qvel[5]
        depth_error = -5 - data.qpos[2]
        depth_integral += depth_error * dt
        lift = WEIGHT + 1500 * depth_error + 10 * depth_integral - 800 * data.qvel[2]

        data.xfrc_applied[1] = (*force, lift, 0, 0, min(max(torque, -260), 260))
        mujoco.mj_step(model, data, STEPS_PER_CYCLE)
        track.append(position)
        if np.linalg.norm(position - marked) >= CELL / 2:
            marked = position
            covered |= np.hypot(east - position[0], north - position[1]) <= SWATH / 2

    distance = np.linalg.norm(np.diff(track, axis=0), axis=1).sum()
    return Run(data.time, float(distance), float(covered.mean()))
