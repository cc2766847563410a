"""Advancing the whole plant: the sea, the tether and the battery, around each step of the hull."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.frames import NO_WRENCH
from rov_common.vectors import store, triple
from rov_guidance.site.chart import Chart, seabed_at
from rov_guidance.site.nearby_walls import Walls
from rov_sim.plant.battery import CHARGE, VOLTAGE, Battery, drain
from rov_sim.plant.dynamics import Body, Thrusters, in_contact, sense, step
from rov_sim.plant.engine import Engine, has_warned
from rov_sim.plant.sea import Sea, current_at, update_current
from rov_sim.plant.tether import LENGTH, TENSION, Tether, pull
from rov_sim.plant.walls import touches_wall
from rov_sim.scoring.score import Gauges


class Physics(NamedTuple):
    """Every part of the plant, as compiled code steps it."""

    engine: Engine
    body: Body
    walls: Walls
    thrusters: Thrusters
    sea: Sea
    tether: Tether
    battery: Battery
    chart: Chart
    steps: NDArray[np.int64]  # (1,): how many have been taken


@law
def is_out_of_tether(tether: Tether) -> bool:
    """Whether the vehicle needs more tether than there is."""
    return bool(tether.state[LENGTH] > tether.length)


@law
def is_flat(battery: Battery) -> bool:
    """Whether the battery has run out, or its voltage has collapsed."""
    return bool(battery.state[VOLTAGE] <= 0.0)


@law
def _single(value: float) -> float:
    return np.float64(np.float32(value))


@law
def read_gauges(tether: Array, battery: Array) -> Gauges:
    """Tether length and tension, and battery voltage and charge, rounded as their messages are."""
    length, tension = _single(tether[LENGTH]), _single(tether[TENSION])
    return Gauges(length, tension, _single(battery[VOLTAGE]), _single(battery[CHARGE]))


@law
def advance(physics: Physics, command: Array, steps: int) -> bool:
    """Hold (n,) thrusts in N for some steps. False if the plant has hit something or failed."""
    engine, body, walls, thrusters, sea, tether, battery, chart, taken = physics
    clear, current, pulled = True, sea.steady, NO_WRENCH
    for _ in range(steps):
        taken[0] += 1
        if sea.varies:
            update_current(sea, taken[0], taken[0] * body.timestep, body.timestep)
            current = current_at(sea, engine.qpos[2])
            store(engine.wind, 0, current)
            if len(engine.mocap_pos) > 0:
                engine.mocap_pos[0, 2] = -sea.flow[2]  # z = 0 stays at the surface
        if tether.length > 0.0:
            pulled = pull(tether, sea, sense(engine))
        if battery.capacity > 0.0:
            drain(battery, thrusters.thrust, thrusters.supplied, body.timestep)
        step(engine, body, thrusters, command, current, pulled)
        if has_warned(engine):
            return False
        clear = clear and not in_contact(engine)
    clear = clear and not (is_out_of_tether(tether) or is_flat(battery))
    # MuJoCo's bed ends with the chart, and the real one goes on.
    x, y, z = triple(engine.qpos, 0)
    if not (chart.bounds[0] < x < chart.bounds[2] and chart.bounds[1] < y < chart.bounds[3]):
        clear = clear and z - body.size[2] / 2 > seabed_at(chart, x, y) - sea.flow[2]
    return clear and not touches_wall(walls, sense(engine), body.size)
