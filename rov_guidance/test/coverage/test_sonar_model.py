import math

import pytest

from rov_guidance.coverage.sonar import Sonar


@pytest.mark.parametrize(
    ("keys", "speed"),
    [
        ({"type": "disc"}, math.inf),
        ({"type": "multibeam"}, 0.5236),  # 1° of a 3 m radius, ten times a second
        ({"type": "multibeam", "beam_width_deg": 2, "opening_deg": 60}, 1.0472),
        ({"type": "sidescan", "nadir_gap_deg": 120}, 1.0472),  # its nearest ground is 6 m off
    ],
)
def test_the_gapless_speed_is_one_narrowest_ping_a_period(keys, speed):
    assert Sonar(**keys).model().gapless_speed(3.0, 0.1) == pytest.approx(speed, abs=1e-4)
