"""A world and a vehicle as a MuJoCo model. Only numbers go in, never users' text."""

from collections.abc import Iterable

import mujoco
import numpy as np

from rov_common.vehicle.thruster import AsBuilt, Thruster
from rov_common.vehicle.vehicle import Vehicle
from rov_guidance.site.chart import Chart
from rov_sim.plant.world import World


def _numbers(values: Iterable[float]) -> str:
    return " ".join(repr(float(value)) for value in values)


def _site(index: int, thruster: Thruster) -> str:
    built = thruster.as_built or AsBuilt()
    position, direction = built.position or thruster.position, built.direction or thruster.direction
    return (
        f'<site name="thruster{index}" pos="{_numbers(position)}" zaxis="{_numbers(direction)}"/>'
    )


def _seabed(chart: Chart) -> tuple[str, str]:
    """Its geom, and its height field unless it is flat."""
    (west, south, east, north), heights = chart.bounds, chart.heights
    centre = _numbers(((west + east) / 2, (south + north) / 2, heights.min()))
    shape = 'type="plane" size="0 0 1"' if chart.is_flat else 'type="hfield" hfield="seabed"'
    size = _numbers(((east - west) / 2, (north - south) / 2, np.ptp(heights), 1.0))
    field = f'<hfield name="seabed" nrow="{len(heights)}" ncol="{heights.shape[1]}" size="{size}"/>'
    return (
        f'<geom name="seabed" {shape} pos="{centre}" material="sand"/>',
        "" if chart.is_flat else field,
    )


def build_model(vehicle: Vehicle, world: World, scenery: str = "") -> mujoco.MjModel:
    """Build the MuJoCo model: one free body above the seabed, with a motor for each thruster.

    Gravity is off because the plant applies it together with buoyancy. The body is not "simple"
    so that its mass matrix has room for added mass. `scenery` is more MJCF, for the viewer.
    """
    fluidcoef = vehicle.hydrodynamics.fluidcoef
    water = f'density="{world.water_density!r}" viscosity="0.001"' if fluidcoef else ""
    fluid = f'fluidshape="ellipsoid" fluidcoef="{_numbers(fluidcoef)}"' if fluidcoef else ""
    length, width, height = vehicle.size
    sites = "".join(_site(i, thruster) for i, thruster in enumerate(vehicle.thrusters))
    motors = "".join(f'<motor site="thruster{i}"/>' for i in range(len(vehicle.thrusters)))
    seabed, terrain = _seabed(world.chart)
    if len(world.sea.tide):
        seabed = f'<body name="ground" mocap="true">{seabed}</body>'
    model = mujoco.MjModel.from_xml_string(f"""
<mujoco model="ROV Survey">
  <option timestep="{world.timestep!r}" gravity="0 0 0" integrator="Euler"
          wind="{_numbers(world.sea.steady)}" {water}>
    <flag autoreset="disable" island="disable"/>
  </option>
  <statistic extent="{max(10 * length, 5)}"/>
  <visual><headlight ambient="0.5 0.5 0.5"/><rgba haze="0.1 0.3 0.42 1"/></visual>
  <default>
    <site type="cylinder" size="{0.06 * length} {0.08 * length}" rgba="0.1 0.1 0.12 1"/>
    <motor gear="0 0 1 0 0 0"/>
  </default>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.2 0.5 0.65" rgb2="0.02 0.1 0.2"
             width="16" height="16"/>
    <texture name="sand" type="2d" builtin="checker" rgb1="0.3 0.42 0.45" rgb2="0.26 0.37 0.41"
             width="64" height="64"/>
    <material name="sand" texture="sand" texuniform="true" texrepeat="0.5 0.5"/>
    {terrain}
  </asset>
  <worldbody>
    <body name="vehicle" simple="false">
      <freejoint/>
      <inertial pos="0 0 0" mass="{vehicle.mass!r}" diaginertia="{_numbers(vehicle.inertia)}"/>
      <geom name="hull" type="box" size="{_numbers((length / 2, width / 2, height / 2))}"
            rgba="1 0.75 0.1 0.6" {fluid}/>
      {sites}
    </body>
    {seabed}
  </worldbody>
  <actuator>{motors}</actuator>{scenery}
</mujoco>""")
    if terrain:
        heights = world.chart.heights
        model.hfield_data = ((heights - heights.min()) / np.ptp(heights)).ravel()
    return model
