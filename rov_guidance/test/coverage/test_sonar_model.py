import math

import pytest

from rov_common import InputError
from rov_guidance.coverage.sonar import Sonar
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup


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


@pytest.mark.parametrize(
    ("keys", "reach"),
    [
        ({"type": "sidescan"}, 10.02),
        ({"type": "sidescan", "min_grazing_deg": 45}, 1.0),
        ({"type": "sidescan", "min_grazing_deg": 0}, 99.995),
        ({"type": "multibeam", "opening_deg": 170}, 10.02),
        ({"type": "multibeam", "opening_deg": 90}, 1.0),
    ],
)
def test_the_grazing_angle_limits_the_reach_from_1_m_up(keys, reach):
    assert Sonar(range=100, **keys).model().reach(1.0)[1] == pytest.approx(reach, abs=0.005)


def test_a_grazing_angle_that_leaves_no_swath_is_refused():
    with pytest.raises(InputError, match=r"sonar\.min_grazing_deg: leaves no ground"):
        swath_of("sonar={type: sidescan, nadir_gap_deg: 100, min_grazing_deg: 45}")


def swath_of(*keys):
    return Setup(SurveySettings.load("basic", ["vehicle=bluerov2_heavy", *keys])).swath


def test_ground_too_shallow_to_fly_over_does_not_shrink_the_planned_reach():
    """The bed rises evenly from 4 m under the vehicle to its own level."""
    bank = f"seabed={{depth: -7, slope_deg: {math.degrees(math.atan(0.1))}}}"
    swath = swath_of("sonar={type: multibeam, opening_deg: 90}", bank)
    least = 0.38 / 2 + 0.5
    assert swath.reach == pytest.approx(least + 0.05 * (4 - least), abs=0.07)


def test_shallow_ground_sets_the_reach_if_there_is_no_other():
    swath = swath_of("sonar={type: multibeam, opening_deg: 90}", "seabed.depth=-5.4")
    assert swath.reach == pytest.approx(0.4)
