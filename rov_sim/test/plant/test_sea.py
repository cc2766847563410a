"""Current, gusts, tide, tether and battery, against closed forms and SciPy."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.integrate import solve_ivp
from scipy.optimize import fsolve

from rov_common import InputError
from rov_common.frames import AT_REST
from rov_common.outcome import Outcome
from rov_sim.cli.coverage_command import coverage
from rov_sim.cli.plan_command import plan
from rov_sim.direct import fly
from rov_sim.plant.battery import CURRENT, VOLTAGE
from rov_sim.plant.sea import Current, current_at, new_sea, update_current
from rov_sim.plant.tether import TetherSettings, pull, tether_of
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions
from rov_sim.sensors.noise import normal, stream_of

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]
NEUTRAL = "vehicle.volume=0.0135"


def load(*overrides):
    return Scenario.load("basic", overrides).flyable()


def sea_of(seed=0, **keys):
    return new_sea(Current.parse(keys, "test"), None, 0.0, seed)


def tide(*rows, start="00:00"):
    written = ", ".join(f"[2027-03-01 {time}, {h}, {v}, {way}]" for time, h, v, way in rows)
    return f"tide={{zone: UTC, start: 2027-03-01 {start}, rows: [{written}]}}"


def test_draws_are_normal_and_streams_are_apart():
    first, second = (
        np.array([normal(stream_of(3, name), n) for n in range(5000)]) for name in ("a", "b")
    )
    assert stats.kstest(first, "norm").pvalue > 0.01
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.04
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.04


def test_speed_and_direction_say_where_the_current_goes():
    assert_allclose(current_at(sea_of(speed=2, direction_deg=120), -5.0), [3**0.5, -1, 0])


def test_the_profile_scales_and_veers_the_current():
    sea = sea_of(velocity=[0, 1, 0], profile=[[-2, 1], [-20, 0.5, 90], [-10, 0.2]])
    currents = [current_at(sea, z)[:2] for z in (0.0, -6.0, -10.0, -15.0, -50.0)]
    assert_allclose(currents, [[0, 1], [0, 0.6], [0, 0.2], [0.25, 0.1], [0.5, 0]], atol=1e-12)


@pytest.mark.parametrize("vehicle", ["bluerov2_heavy", "box150"])
def test_an_unpowered_hull_drifts_with_the_water_at_its_own_depth(vehicle):
    neutral = f"vehicle.volume={0.0135 if vehicle == 'bluerov2_heavy' else 0.15}"
    scenario = load(f"vehicle={vehicle}", neutral, "current={speed: 0.6, profile: [[0,1],[-10,0]]}")
    plant = scenario.build_plant()
    plant.advance(np.zeros(8), 20_000)
    assert plant.data.qvel[1] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("dt", [0.5, 5.0])
def test_gusts_have_their_spread_and_their_memory_at_any_step(dt):
    sea, gusts = sea_of(gusts={"speed": 0.2, "time_constant": 10}), []
    for step in range(1, 40_001):
        update_current(sea, step, step * dt, dt)
        gusts.append(sea.gust[0])
    lag = round(10 / dt)
    assert np.std(gusts) == pytest.approx(0.2, rel=0.06)
    assert np.corrcoef(gusts[lag:], gusts[:-lag])[0, 1] == pytest.approx(np.exp(-1), abs=0.06)


def test_the_seed_fixes_the_gusts():
    tracks = [fly(load("current.gusts.speed=0.1", f"seed={seed}")).track for seed in (1, 1, 2)]
    assert np.array_equal(tracks[0], tracks[1])
    assert not np.allclose(tracks[0][:1000], tracks[2][:1000], atol=1e-3)


def test_the_tide_sets_the_current_and_the_depth_of_water():
    rows = ("00:00", 1, 0, 90), ("01:00", 2, 0.4, 90), ("02:00", 3, 0.8, 90)
    scenario = load(*BLUEROV, NEUTRAL, "seabed.depth=-8", tide(*rows, start="00:30"))
    assert scenario.site.chart.heights.max() == pytest.approx(-9.5)
    plant = scenario.build_plant()
    plant.advance(np.zeros(8), 30_000)
    assert plant.data.qvel[0] == pytest.approx(0.4 * 35 / 60, abs=0.002)
    assert plant.data.geom("seabed").xpos[2] == pytest.approx(-9 - 35 / 60, abs=1e-3)


def test_a_falling_tide_grounds_a_vehicle_that_keeps_its_depth():
    falling = tide(("00:00", 1, 0, 0), ("00:05", 0, 0, 0))
    summary = fly(load("seabed.depth=-4.5", falling)).summary
    assert summary.outcome is Outcome.GROUNDED
    assert summary.duration_s == pytest.approx(0.3 * 300, abs=5)  # the keel had 0.3 m
    assert summary.clearance_m == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("navigation", [[], ["navigation={}"]], ids=["perfect", "estimated"])
def test_at_an_altitude_it_follows_the_bed_down_as_the_tide_rises(navigation):
    rising = tide(("00:00", 0, 0, 0), ("00:05", 3, 0, 0))
    result = fly(load("seabed.depth=-8", "target_altitude=2", rising, *navigation))
    assert_allclose(result.column("z_m"), -6 - result.column("time_s") / 100, atol=0.1)
    assert result.summary.depth_error_peak_m < 0.1


def test_a_dive_that_the_table_does_not_cover_is_refused():
    with pytest.raises(InputError, match="start: the dive takes 2 min"):
        load(tide(("00:00", 0, 0, 0), ("01:00", 1, 0, 0), start="00:59"))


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
    assert "The route needs 48 m of tether, and there is 33 m." in cautions(scenario)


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


def test_a_battery_ends_when_its_energy_has_been_drawn():
    battery = "battery={capacity_wh: 20, charge: 0.5, resistance: 0, hotel_load: 100}"
    summary = fly(load(*BLUEROV, battery)).summary
    assert summary.outcome is Outcome.BATTERY_FLAT
    assert summary.energy_wh + 100 * summary.duration_s / 3600 == pytest.approx(10, rel=0.002)
    assert summary.battery_left == 0


@pytest.mark.parametrize(("cells", "newtons"), [(4, 51.4), (3, 39.5)])
def test_the_voltage_limits_the_thrust(cells, newtons):
    """The maker's table gives 51.4 N at 16 V, 36.4 N at 12 V and 44.4 N at 14 V."""
    battery = f"battery={{capacity_wh: 1e4, cells: {cells}, resistance: 0}}"
    plant = load(*BLUEROV, battery).build_plant()
    plant.advance(np.array([100.0, *[0.0] * 7]), 100)
    assert plant.thrusters.thrust[0] == pytest.approx(newtons, rel=0.03)


def test_a_load_sags_the_voltage_by_ohms_law():
    plant = load(*BLUEROV, "battery={capacity_wh: 1e5, resistance: 0.05}").build_plant()
    plant.advance(np.array([100.0] * 4 + [0.0] * 4), 200)
    volts, amperes = plant.battery.state[[VOLTAGE, CURRENT]]
    assert volts == pytest.approx(16.8 - 0.05 * amperes, abs=1e-3)
    assert 12 < volts < 14.5
    assert plant.thrusters.thrust[0] == pytest.approx(
        np.interp(volts, [12, 16], [36.4, 51.4]), 0.04
    )


def test_a_battery_cannot_give_more_than_its_resistance_lets_through():
    summary = fly(load(*BLUEROV, "battery={capacity_wh: 266, resistance: 1}")).summary
    assert (summary.outcome, summary.message[:21]) == ("battery_flat", "The battery could not")
    assert summary.battery_left > 0.99


def test_the_plan_foresees_the_tethers_drag_and_a_small_battery(tmp_path):
    keys = [*BLUEROV, "tether={length: 300, anchor: [-100,0,0]}", "current.speed=0.3"]
    plan("basic", [*keys, "battery.capacity_wh=10"], tmp_path / "plan")
    predicted = json.loads((tmp_path / "plan" / "summary.json").read_text())
    assert predicted["energy_wh"] == pytest.approx(fly(load(*keys)).summary.energy_wh, rel=0.1)
    assert "the battery has 10 Wh to spare" in predicted["warnings"][-1]


def test_a_recorded_dive_is_scored_over_the_bed_as_the_tide_had_it(tmp_path):
    keys = ["sonar.type=multibeam", "seabed.depth=-9", "target_altitude=2", "swath_width="]
    keys.append(tide(("00:00", 2, 0, 0), ("00:05", 0, 0, 0)))
    flown = fly(load(*keys))
    header = "time_s,x_m,y_m,z_m,roll_rad,pitch_rad,yaw_rad"
    np.savetxt(tmp_path / "dive.csv", flown.track[:, :7], delimiter=",", header=header, comments="")
    coverage("basic", [tmp_path / "dive.csv"], keys, tmp_path / "scored")
    scored = json.loads((tmp_path / "scored" / "summary.json").read_text())
    assert flown.summary.coverage < 0.9
    assert scored["coverage"] == pytest.approx(flown.summary.coverage, abs=0.02)
    assert scored["clearance_m"] == pytest.approx(flown.summary.clearance_m, abs=0.01)


def test_a_key_that_is_set_is_not_overruled_by_the_file(tmp_path):
    (tmp_path / "m.yaml").write_text(
        "area_width: 9\narea_height: 9\ntarget_altitude: 2\ncurrent: {speed: 0.1}\nlane_spacing: 1"
    )
    changes = ["target_depth=-7", "current.velocity=[0.5,0,0]", "overlap=0.5"]
    mission = Scenario.load(tmp_path / "m.yaml", changes).resolved
    assert (mission.target_depth, mission.current.steady) == (-7, (0.5, 0, 0))
    assert mission.lane_spacing == 5
