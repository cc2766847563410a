"""A neutral tether, paid out from a fixed point with a constant share of slack.

In a cross-flow, a line whose drag goes with the square of the flow normal to it hangs as a
catenary. With chord c, drag q on each metre of the chord, and sinh k / k = 1 + slack, each end
feels (q c / 2) tanh k / k downstream and (q c / 2) / (k cosh k) towards the other end.
"""

import math
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import large_law
from rov_common.frames import Motion, Wrench, to_body, to_world
from rov_common.vectors import ZERO, Vec3, add, add_scaled, cross, dot, norm, scale, subtract
from rov_guidance.dives.equipment import TetherSettings
from rov_sim.plant.sea import Sea, current_at

LENGTH, TENSION = range(2)

# Gauss-Legendre places along the chord, and their weights.
_PLACES, _WEIGHTS = (
    tuple((values / 2 + shift).tolist())
    for values, shift in zip(np.polynomial.legendre.leggauss(6), (0.5, 0.0), strict=True)
)


class Tether(NamedTuple):
    """A tether's parameters and its state, for `pull`."""

    length: float = 0.0  # m; zero if there is none
    anchor: Vec3 = ZERO
    attachment: Vec3 = ZERO
    slack: float = 0.0
    normal_drag: float = 0.0  # N per m and (m/s)²
    tangential_drag: float = 0.0
    downstream: float = 0.0  # the catenary's two factors
    inwards: float = 0.0
    state: Array = np.zeros(2)  # the metres paid out, and the tension at the vehicle


def tether_of(settings: TetherSettings, anchor: Vec3, water_density: float) -> Tether:
    """A new tether, from an anchor in metres east, north and up."""
    k = math.sqrt(6 * settings.slack)
    for _ in range(8):  # Newton's method; importing SciPy's would take longer than most runs
        k -= (math.sinh(k) - (1 + settings.slack) * k) / (math.cosh(k) - 1 - settings.slack)
    pressure = water_density * settings.diameter / 2
    return Tether(
        length=settings.length,
        anchor=anchor,
        attachment=settings.attachment,
        slack=settings.slack,
        normal_drag=pressure * settings.normal_drag,
        tangential_drag=pressure * math.pi * settings.tangential_drag,
        downstream=math.tanh(k) / k,
        inwards=1 / (k * math.cosh(k)),
        state=np.zeros(2),
    )


@large_law
def pull(tether: Tether, sea: Sea, motion: Motion) -> Wrench:
    """The tether's force and moment on the vehicle, in the body frame. It updates `state`.

    The line swings about its anchor with the vehicle, and each part feels the current there.
    """
    end = add(motion.position, to_world(motion.orientation, tether.attachment))
    velocity, chord = to_world(motion.orientation, motion.velocity), subtract(end, tether.anchor)
    span = max(norm(chord), 1e-9)
    outwards = scale(chord, 1.0 / span)
    sideways = add_scaled(velocity, outwards, -dot(velocity, outwards))

    carried, bowing, friction = ZERO, 0.0, 0.0
    for i in range(len(_PLACES)):
        place, metres = _PLACES[i], _WEIGHTS[i] * span
        z = tether.anchor[2] + place * chord[2]
        if z <= 0.0:
            water = current_at(sea, z)
            across = add_scaled(
                add_scaled(water, outwards, -dot(water, outwards)), sideways, -place
            )
            along = dot(subtract(water, velocity), outwards)
            load = scale(across, tether.normal_drag * norm(across) * metres)
            # Its share is that of a beam's support, and the sag is that of its bending moment.
            carried = add_scaled(carried, load, place)
            bowing += 3.0 * place * (1.0 - place) * norm(load)
            friction += tether.tangential_drag * abs(along) * along * metres

    # A flow away from the anchor is held by the anchor; a line cannot push.
    hauling = tether.inwards * bowing + max(-friction, 0.0)
    force = to_body(
        motion.orientation, add_scaled(scale(carried, tether.downstream), outwards, -hauling)
    )
    tether.state[LENGTH], tether.state[TENSION] = span * (1.0 + tether.slack), norm(force)
    return Wrench(force, cross(tether.attachment, force))
