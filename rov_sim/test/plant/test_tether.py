"""The tether, against closed forms and SciPy."""

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.optimize import fsolve

from rov_common import InputError
from rov_common.frames import AT_REST
from rov_common.outcome import Outcome
from rov_guidance.dives.equipment import TetherSettings
from rov_guidance.site.current import Current
from rov_guidance.water.lay import new_lay
from rov_sim.direct import fly
from rov_sim.plant.sea import new_sea
from rov_sim.plant.tether import pull, tether_of
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]


def load(*overrides):
    return Scenario.load("basic", overrides).flyable()


def sea_of(seed=0, **keys):
    return new_sea(Current.parse(keys, "test"), None, 0.0, seed)


def tether_force(flow, slack, velocity=(0.0, 0.0, 0.0), **keys):
    """On a vehicle 50 m east of the anchor."""
    keys = {"length": 100, "anchor": [0, 0, -5], "slack": slack, **keys}
    settings = TetherSettings.parse(keys, "test")
    tether = tether_of(settings, settings.anchor, 1000.0)
    motion = AT_REST._replace(position=(50.0, 0.0, -5.0), velocity=velocity)
    return pull(tether, sea_of(velocity=flow), motion)


def test_a_taut_line_in_cross_flow_gives_each_end_half_its_drag():
    force = tether_force([0, 0.5, 0], slack=0.001).force
    drag = 0.5 * 1000 * 1.2 * 0.0075 * 50 * 0.5**2
    assert force[1] == pytest.approx(drag / 2, rel=0.003)
    assert force[0] == pytest.approx(-drag / np.sqrt(24 * 0.001), rel=0.005)  # a parabola's tension


@pytest.mark.parametrize("slack", [0.02, 0.1, 0.5])
def test_with_slack_it_agrees_with_the_cable_equation(slack):
    load_broadside = 0.5 * 1000 * 1.2 * 0.0075 * 0.5**2

    def miss(unknowns):
        tension, angle = unknowns

        def bend(_, state):
            turning = -load_broadside * np.cos(state[2]) ** 2 / tension
            return np.cos(state[2]), np.sin(state[2]), turning

        line = solve_ivp(bend, (0, 50 * (1 + slack)), [0, 0, angle], rtol=1e-9, atol=1e-9)
        return line.y[:2, -1] - [50, 0]

    tension, angle = fsolve(miss, [56 / np.sqrt(24 * slack), np.arctan(np.sqrt(6 * slack))])
    expected = [-tension * np.cos(angle), tension * np.sin(angle), 0]
    assert_allclose(tether_force([0, 0.5, 0], slack).force, expected, rtol=1e-5, atol=1e-9)


def test_a_line_that_is_swung_or_hauled_resists():
    swung = tether_force([0, 0, 0], 0.001, velocity=(0.0, 0.5, 0.0)).force
    assert swung[1] == pytest.approx(-4.5 * 50 * 0.5**2 / 4, rel=0.003)
    hauled = tether_force([0, 0, 0], 0.1, velocity=(0.5, 0.0, 0.0), attachment=[0, 0, 0.1])
    friction = 0.5 * 1000 * 0.01 * np.pi * 0.0075 * 50 * 0.5**2
    assert hauled.force[0] == pytest.approx(-friction, rel=0.01)
    assert hauled.torque[1] == pytest.approx(-0.1 * friction, rel=0.01)


def test_the_thrusters_carry_the_tether():
    keys = "tether={length: 100, anchor: [-40, 0, -5], slack: 0.001, normal_drag: 0.02}"
    free, tied = (fly(load(*BLUEROV, "current.speed=0.3", *more)) for more in ([], [keys]))
    matrix, row = free.mission.vehicle.thruster_matrix, 400  # half-way along the first lane
    extra = matrix @ (tied.track[row, 9:17] - free.track[row, 9:17])
    assert np.hypot(*extra[:2]) == pytest.approx(tied.column("tether_tension_n")[row], rel=0.05)


def test_running_out_of_tether_is_an_outcome():
    scenario = load("tether={length: 33}")
    result = fly(scenario)
    assert result.summary.outcome is Outcome.TETHER_OUT
    assert result.column("x_m")[-1] == pytest.approx(np.sqrt(30**2 - 5**2), abs=0.05)
    assert "The route needs 47.7 m of tether, and 33 m can be paid out." in cautions(scenario)


def test_tether_and_battery_are_judged_against_their_requirements():
    needs = "requirements={tether_reserve: 10, tether_tension: 1, battery_reserve: 0.5}"
    summary = fly(load(*BLUEROV, "tether.length=60", "battery.capacity_wh=266", needs)).summary
    assert summary.tether_reserve_m == pytest.approx(60 - 1.1 * np.hypot(np.hypot(40, 16), 5), 0.01)
    assert [(each.name, each.passed) for each in summary.requirements] == [
        ("battery_reserve", True),
        ("tether_reserve", True),
        ("tether_tension", False),
    ]
    assert summary.outcome is Outcome.COMPLETED
    assert not summary.passed
    with pytest.raises(InputError, match="battery_reserve: the mission has no battery"):
        load("requirements.battery_reserve=0.2")


def test_a_span_beyond_a_corner_adds_its_drag_to_the_tension():
    """Two equal spans at right angles, the fixed one across the flow and the last one along it."""
    settings = TetherSettings.parse({"length": 200, "slack": 0.01, "tangential_drag": 0}, "test")
    lay = new_lay(
        shapely.LineString([(1e-3, 50), (20, 20)]), np.array([[0, 0], [-1, 51], [50, 50.0]])
    )
    tether = tether_of(settings, (0.0, 0.0, -5.0), 1000.0, lay)
    force = pull(
        tether, sea_of(velocity=[0.5, 0, 0]), AT_REST._replace(position=(50.0, 50.0, -5.0))
    ).force
    # A parabola of load q and chord c under tension T is q²c³ / 24T² longer than its chord.
    load = 0.5 * 1000 * 1.2 * 0.0075 * 0.5**2
    assert force[0] == pytest.approx(-np.sqrt(load**2 * 50**3 / (24 * 0.01 * 100)), rel=0.04)
    assert tether.state[0] == pytest.approx(101, abs=0.01)
