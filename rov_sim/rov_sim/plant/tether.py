"""A neutral tether, paid out from a fixed point with a constant share of slack.

It lies taut along the way that the vehicle has come, in spans from corner to corner. In a
cross-flow, a line whose drag goes with the square of the flow normal to it hangs as a catenary.
With chord c, drag q on each metre of the chord, and sinh k / k = 1 + slack, each end feels
(q c / 2) tanh k / k downstream and (q c / 2) / (k cosh k) towards the other end.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_common.compiled import large_law
from rov_common.frames import Motion, Wrench, to_body, to_world
from rov_common.vectors import ZERO, Vec3, add, add_scaled, cross, dot, norm, scale, subtract
from rov_guidance.dives.equipment import TetherSettings
from rov_guidance.site.geometry import apart
from rov_guidance.water.lay import Lay, move_end, new_lay, plan_length
from rov_sim.plant.sea import Sea, current_at

LENGTH, TENSION = range(2)

# Gauss-Legendre places along the chord, and their weights.
_PLACES, _WEIGHTS = (
    tuple((values / 2 + shift).tolist())
    for values, shift in zip(np.polynomial.legendre.leggauss(6), (0.5, 0.0), strict=True)
)


_LAY_STEP = 0.05  # m that the vehicle moves before the corners are looked at again
_LEAST_SPAN = 0.01  # of the whole; the drag of a shorter span, as round a pile, is left out


class Tether(NamedTuple):
    """A tether's parameters and its state, for `pull`."""

    lay: Lay
    length: float  # m; zero if there is none
    anchor: Vec3
    attachment: Vec3
    slack: float
    normal_drag: float  # N per m and (m/s)²
    tangential_drag: float
    downstream: float  # the catenary's two factors
    inwards: float
    state: Array  # the metres paid out, and the tension at the vehicle


def no_tether() -> Tether:
    """The tether of a vehicle that has none."""
    lay = new_lay(shapely.MultiLineString(), np.zeros((1, 2)))
    return Tether(lay, 0.0, ZERO, ZERO, 0.0, 0.0, 0.0, 0.0, 0.0, np.zeros(2))


def tether_of(
    settings: TetherSettings, anchor: Vec3, water_density: float, lay: Lay | None = None
) -> Tether:
    """A new tether, from an anchor in m east, north and up. With no `lay` there are no walls."""
    pressure, (downstream, inwards) = water_density * settings.diameter / 2, settings.catenary
    return Tether(
        lay=lay or new_lay(shapely.MultiLineString(), np.array([anchor[:2]])),
        length=settings.length,
        anchor=anchor,
        attachment=settings.attachment,
        slack=settings.slack,
        normal_drag=pressure * settings.normal_drag,
        tangential_drag=pressure * math.pi * settings.tangential_drag,
        downstream=downstream,
        inwards=inwards,
        state=np.zeros(2),
    )


@large_law
def _span_loads(
    tether: Tether, sea: Sea, start: Vec3, chord: Vec3, sideways: Vec3, paying_out: float
) -> tuple[Vec3, float, float]:
    """The drag that a span's far end carries, that which bows it, and the friction along it, N.

    That end moves `sideways`, and the line runs out along the span at `paying_out` m/s.
    """
    span = max(norm(chord), 1e-9)
    outwards = scale(chord, 1.0 / span)
    carried, bowing, friction = ZERO, 0.0, 0.0
    for i in range(len(_PLACES)):
        place, metres = _PLACES[i], _WEIGHTS[i] * span
        z = start[2] + place * chord[2]
        if z <= 0.0:
            water = current_at(sea, z)
            across = add_scaled(
                add_scaled(water, outwards, -dot(water, outwards)), sideways, -place
            )
            along = dot(water, outwards) - paying_out
            load = scale(across, tether.normal_drag * norm(across) * metres)
            # Its share is that of a beam's support, and the sag is that of its bending moment.
            carried = add_scaled(carried, load, place)
            bowing += 3.0 * place * (1.0 - place) * norm(load)
            friction += tether.tangential_drag * abs(along) * along * metres
    return carried, bowing, friction


@large_law
def pull(tether: Tether, sea: Sea, motion: Motion) -> Wrench:
    """The tether's force and moment on the vehicle, in the body frame. It updates `state`.

    The last span swings with the vehicle. The line slides freely at each corner, so it falls
    evenly along its length, and the spans share one tension and the slack.
    """
    end, lay = add(motion.position, to_world(motion.orientation, tether.attachment)), tether.lay
    tip, top = complex(end[0], end[1]), tether.anchor[2]
    if apart(lay.points[lay.used[0] - 1], tip) > _LAY_STEP:
        move_end(lay, tip)
    last = lay.used[0] - 2
    pivot, gone = (
        lay.points[last],
        apart(complex(tether.anchor[0], tether.anchor[1]), lay.points[0]),
    )
    held = gone + plan_length(lay) - apart(pivot, lay.points[last + 1])
    whole = max(held + apart(pivot, tip), 1e-9)
    fall, taut = (end[2] - top) / whole, math.sqrt(whole**2 + (end[2] - top) ** 2)

    corner = (pivot.real, pivot.imag, top + fall * held)
    velocity, chord = to_world(motion.orientation, motion.velocity), subtract(end, corner)
    outwards = scale(chord, 1.0 / max(norm(chord), 1e-9))
    paying_out = dot(velocity, outwards)
    sideways = add_scaled(velocity, outwards, -paying_out)
    carried, bowing, friction = _span_loads(tether, sea, corner, chord, sideways, paying_out)
    # The slack that a span takes up at one tension goes with its length and its drag squared.
    sag = bowing**2 * norm(chord)
    for i in range(last):
        start, step = lay.points[i], lay.points[i + 1] - lay.points[i]
        run = apart(step, 0j)
        if run > _LEAST_SPAN * whole:
            corner, chord = (
                (start.real, start.imag, top + fall * gone),
                (step.real, step.imag, fall * run),
            )
            _, bowing, rubbing = _span_loads(tether, sea, corner, chord, ZERO, paying_out)
            sag, friction = sag + bowing**2 * norm(chord), friction + rubbing
        gone += run

    # A flow away from the anchor is held by the anchor; a line cannot push.
    hauling = tether.inwards * math.sqrt(sag / taut) + max(-friction, 0.0)
    force = to_body(
        motion.orientation, add_scaled(scale(carried, tether.downstream), outwards, -hauling)
    )
    tether.state[LENGTH], tether.state[TENSION] = taut * (1.0 + tether.slack), norm(force)
    return Wrench(force, cross(tether.attachment, force))
