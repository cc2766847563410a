"""In still water and with perfect navigation, a sound vehicle never stalls on its route."""

import numpy as np
import pytest
from random_vehicles import random_hull, vehicle

from rov_sim.direct import fly
from rov_sim.mission import Mission


def random_job(seed):
    random = np.random.default_rng(seed)
    mass, size, thrust, frame = random_hull(random)
    count, radius = random.integers(4, 11), random.uniform(12, 25) + 3 * size[0]
    angles = (np.arange(count) + random.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
    corners = radius * random.uniform(0.6, 1, count) * [np.cos(angles), np.sin(angles)]
    return {
        "vehicle": vehicle(mass, size.tolist(), thrust, random.uniform(0.02, 0.4), frame),
        "area": {"boundary": corners.T.tolist()},
        "launch": [0, 0] if random.random() < 0.5 else None,
        "turn": str(random.choice(["square", "round"])),
        "sonar": {"type": str(random.choice(["disc", "multibeam", "sidescan"])), "beams": 8},
        "target_altitude": random.uniform(3, 5),
    }


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_no_random_vehicle_times_out(first):
    results = {
        seed: fly(Mission.parse(random_job(seed), seed)) for seed in range(first, first + 50)
    }
    assert [seed for seed, each in results.items() if each.summary.outcome == "timeout"] == []
    # A crash would also avoid the timeout. Heavy hulls with no sway do swing wide into walls.
    assert sum(each.summary.outcome == "completed" for each in results.values()) >= 45


def test_a_heavy_hull_does_not_stall_short_of_a_corner():
    """The force to brake it is more than its speed loop has at the corner's speed."""
    keys = {
        "vehicle": vehicle(850, [2.4, 1.3, 1.1], thrust=1020, lag=0.22),
        "area": {"boundary": [[29, 9], [22, 9], [1, 17], [11, 23], [5, 31], [26, 39], [57, 27]]},
        "launch": [20, 21],
    }
    result = fly(Mission.parse(keys, "heavy"))
    assert result.summary.outcome == "completed"
    assert result.summary.duration_s < 1.1 * result.scenario.route.predicted_duration
