"""Current, gusts and tide, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rov_common import InputError
from rov_common.outcome import Outcome
from rov_guidance.site.current import Current
from rov_sim.direct import fly
from rov_sim.plant.sea import current_at, new_sea, update_current
from rov_sim.scenario import Scenario

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]
NEUTRAL = "vehicle.volume=0.0135"


def load(*overrides):
    return Scenario.load("basic", overrides).flyable()


def sea_of(seed=0, **keys):
    return new_sea(Current.parse(keys, "test"), None, 0.0, seed)


def tide(*rows, start="00:00"):
    written = ", ".join(f"[2027-03-01 {time}, {h}, {v}, {way}]" for time, h, v, way in rows)
    return f"tide={{zone: UTC, start: 2027-03-01 {start}, rows: [{written}]}}"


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
