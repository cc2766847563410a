"""Vehicles that are described by their mass, size and thrusters alone."""

import numpy as np

CORNERS = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


def vehicle(mass, size, thrust, lag, frame="vectored8"):
    length, width, _ = size
    level = [([0.35 * length * x, 0.3 * width * y, 0], [x, -y, 0]) for x, y in CORNERS]
    lift = [([0.27 * length * x, 0.38 * width * y, 0], [0, 0, 1]) for x, y in CORNERS]
    if frame != "vectored8":
        lift = [([0, 0.38 * width * y, 0], [0, 0, 1]) for y in (1, -1)]
    if frame == "no sway":
        level = [([-0.35 * length, 0.3 * width * y, 0], [1, 0, 0]) for y in (1, -1)]
    thrusters = [
        {"position": place, "direction": way, "max_forward": thrust, "lag": lag}
        for place, way in level + lift
    ]
    return {"mass": mass, "size": size, "thrusters": thrusters}


def random_hull(random):
    """Mass, size, one thruster's thrust and the frame, of a sound vehicle from 5 kg to 2 t."""
    mass = float(np.exp(random.uniform(np.log(5), np.log(2000))))
    shape = np.array([1, random.uniform(0.5, 0.85), random.uniform(0.4, 0.7)])
    size = shape * (mass / random.uniform(250, 500) / shape.prod()) ** (1 / 3)
    thrust = random.uniform(4, 14) * mass ** (2 / 3)
    frame = random.choice(["vectored8", "vectored8", "vectored6", "no sway"])
    return mass, size, thrust, frame
