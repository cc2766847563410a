import numpy as np
import pytest

from rov_common.frames import AT_REST
from rov_guidance.guidance.depth import Depths
from rov_guidance.guidance.legs import Pace, build_legs, flying_time
from rov_guidance.guidance.los import HOLD, GuidanceState, Orders, Steering, guide
from rov_guidance.site.chart import Chart

DEPTHS = Depths(-5.0, 0.0, -0.2, 0.3, 0.3, Chart(np.zeros((2, 2)), (0.0, 0.0, 1.0, 1.0)))
STEERING = Steering(lookahead=2.0, cruise_speed=1.0, acceleration=0.5, depths=DEPTHS)
PACE = Pace(cruise_speed=1.0, corner_speed=0.2, acceleration=0.5, turn_rate=1.0, accept_radius=0.5)
LEGS = build_legs(np.array([[0.0, 0], [30, 0], [30, 30]]), PACE)


def at(x, y, z=-5):
    return AT_REST._replace(position=(float(x), float(y), float(z)))


def ask(x, y, leg=0):
    return guide(STEERING, LEGS, Orders(), GuidanceState(leg=leg), at(x, y), np.nan, 0.0)


def fly_exactly(current):
    """A vehicle that moves through the water just as it is told."""
    state, position, rows = GuidanceState(), np.array([0.0, 0.0, -5.0]), []
    while not state.has_arrived:
        state, setpoint = guide(STEERING, LEGS, Orders(), state, at(*position), np.nan, 0.02)
        course = setpoint.heading + setpoint.sideslip
        position += 0.02 * (
            setpoint.speed * np.array([np.cos(course), np.sin(course), 0]) + current
        )
        rows.append((*position[:2], setpoint.speed, *state.drift[:2]))
    return np.array(rows)


@pytest.mark.parametrize("left", [1.5, -0.4])
def test_it_aims_a_lookahead_along_the_leg(left):
    _, setpoint = ask(10, left)
    assert setpoint.cross_track == pytest.approx(left)
    assert setpoint.heading == pytest.approx(np.arctan2(-left, 2.0))


@pytest.mark.parametrize(
    ("x", "y", "leg"), [(29.4, 0, 0), (29.6, 0, 1), (29.99, -0.8, 0), (30.01, -0.8, 1)]
)
def test_a_leg_ends_inside_the_radius_or_on_passing_abeam(x, y, leg):
    assert ask(x, y)[1].leg == leg


def test_it_slows_for_the_corner_and_keeps_to_the_predicted_time():
    x, y, speed, *_ = fly_exactly(np.zeros(3)).T
    assert speed.max() == pytest.approx(1.0, abs=0.01)
    assert speed[np.argmax(y > 0)] == pytest.approx(0.2, abs=0.05)
    assert np.abs(np.diff(speed[:-1])).max() <= 0.5 * 0.02 * 1.3
    assert len(x) * 0.02 == pytest.approx(flying_time(LEGS, 0.5, np.inf), rel=0.03)


def test_it_estimates_a_current_that_the_controller_ignores_and_holds_the_lane():
    rows = fly_exactly(np.array([0.0, 0.3, 0.0]))
    _, y, _, _, drift_north = rows[np.argmax(rows[:, 0] > 27)]
    assert drift_north == pytest.approx(0.3, abs=0.01)
    assert abs(y) < 0.03


def test_holding_steers_back_to_the_place_without_turning():
    orders = Orders(HOLD, (30.0, 30.0), np.pi / 2)
    _, setpoint = guide(STEERING, LEGS, orders, GuidanceState(), at(31, 31, -4), np.nan, 0.0)
    assert (setpoint.heading, setpoint.depth) == (np.pi / 2, -4)
    assert np.cos(setpoint.heading + setpoint.sideslip + 3 * np.pi / 4) == pytest.approx(1)
