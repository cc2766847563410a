"""MuJoCo's viewer, showing the vehicle, the plan and the track."""

import sys
import threading
import warnings
from itertools import pairwise

import glfw
import mujoco
import mujoco.viewer
import numpy as np

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_guidance.site.chart import seabed_under
from rov_sim.plant.model import build_model
from rov_sim.scenario import Scenario

_PLAN_RGBA, _TRACK_RGBA = (1.0, 0.6, 0.1, 1.0), (1.0, 1.0, 1.0, 1.0)
_WALL_RGBA = (0.9, 0.3, 0.3, 1.0)
_MOST_LINES = 3000  # of the plan, and of the track, whose oldest are then reused


def require_display() -> None:
    """Raise `InputError` if there is no display, as MuJoCo would end the whole process."""
    if sys.platform == "darwin":
        # Only the main thread may touch a window there, and mjpython keeps it for that.
        if mujoco.viewer._MJPYTHON is None:
            raise InputError('viewer: on macOS, run it as: mjpython "$(which rov)" survey --viewer')
    else:
        with warnings.catch_warnings(action="ignore"):
            if not glfw.init():
                raise InputError("viewer: no display could be opened; is DISPLAY set?")


def model_to_show(scenario: Scenario) -> mujoco.MjModel:
    """The plant's model, with any mesh in place of the hull's box on a body that can be moved."""
    vehicle = scenario.mission.vehicle
    if vehicle.mesh is None:
        return build_model(vehicle, scenario.build_world())
    corners = vehicle.mesh.triangles(vehicle.size).reshape(-1, 3)
    vertices, faces = (" ".join(map(str, each)) for each in (corners.flat, range(len(corners))))
    scenery = f"""
  <asset><mesh name="shape" inertia="shell" vertex="{vertices}" face="{faces}"/></asset>
  <worldbody><body name="shape" mocap="true">
    <geom type="mesh" mesh="shape" contype="0" conaffinity="0" rgba="1 0.75 0.1 1"/>
  </body></worldbody>"""
    model = build_model(vehicle, scenario.build_world(), scenery)
    model.geom("hull").rgba[3] = 0.0
    return model


class Viewer:
    """A window on a run. It has its own copy of the model, and so cannot alter the run."""

    def __init__(self, scenario: Scenario, qpos: Array) -> None:
        site = scenario.site
        require_display()
        self._model, self._has_mesh = (
            model_to_show(scenario),
            scenario.mission.vehicle.mesh is not None,
        )
        self._data = mujoco.MjData(self._model)
        self._data.qpos = qpos
        before = set(threading.enumerate())
        self._window = mujoco.viewer.launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        self._render_threads = set(threading.enumerate()) - before

        length = scenario.mission.vehicle.size[0]
        self._stride, self._track_end, self._track_lines = length / 4, qpos[:3].copy(), 0
        points = scenario.plan.round_trip.points[: _MOST_LINES + 1]
        plan = np.column_stack([points, site.depths_along(points)])
        lines = [(start, end, _PLAN_RGBA) for start, end in pairwise(plan)]
        for wall in scenario.build_world().walls[:_MOST_LINES].reshape(-1, 2, 2):
            for heights in (seabed_under(site.chart, wall), site.depths_along(wall), (0, 0)):
                start, end = np.column_stack([wall, heights])
                lines.append((start, end, _WALL_RGBA))
        self._plan_lines = len(lines)
        with self._window.lock():
            camera = self._window.cam
            camera.type = mujoco.mjtCamera.mjCAMERA_TRACKING
            camera.trackbodyid = self._model.body("vehicle").id
            camera.distance, camera.elevation = 7 * length, -25
            camera.azimuth = np.degrees(scenario.route.legs[0]["course"]) + 35
            for index, (start, end, rgba) in enumerate(lines):
                self._draw_line(index, start, end, 2, rgba)

    @property
    def is_open(self) -> bool:
        """Whether the user has yet to close the window."""
        return bool(self._window.is_running())

    def show(self, qpos: Array) -> None:
        """Draw the vehicle at MuJoCo's (7,) position and quaternion, and extend its track."""
        if not self.is_open:
            return
        with self._window.lock():
            self._data.qpos = qpos
            if self._has_mesh:
                shape = self._model.body("shape").mocapid
                self._data.mocap_pos[shape], self._data.mocap_quat[shape] = qpos[:3], qpos[3:7]
            mujoco.mj_forward(self._model, self._data)
            if np.linalg.norm(qpos[:3] - self._track_end) > self._stride:
                index = self._plan_lines + self._track_lines % _MOST_LINES
                self._draw_line(index, self._track_end, qpos[:3], 4, _TRACK_RGBA)
                self._track_end, self._track_lines = qpos[:3].copy(), self._track_lines + 1
        self._window.sync()

    def close(self) -> None:
        """Close the window, and wait for it to stop drawing."""
        self._window.close()
        # Leaving while it still draws would crash in GLFW's exit handler.
        for thread in self._render_threads:
            thread.join(timeout=3)

    def _draw_line(
        self, index: int, start: Array, end: Array, pixels: float, rgba: tuple[float, ...]
    ) -> None:
        scene, line = self._window.user_scn, mujoco.mjtGeom.mjGEOM_LINE
        geom = scene.geoms[index]
        mujoco.mjv_initGeom(
            geom, line, np.zeros(3), np.zeros(3), np.zeros(9), np.array(rgba, np.float32)
        )
        mujoco.mjv_connector(geom, line, pixels, start, end)
        scene.ngeom = max(scene.ngeom, index + 1)
