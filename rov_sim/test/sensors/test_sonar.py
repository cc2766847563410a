import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rov_common.frames import AT_REST, to_world
from rov_guidance.coverage.sweep import Sweep, cover
from rov_sim.direct import fly
from rov_sim.scenario import Scenario
from rov_sim.sensors.sonar import fan_of, ping

CELL = 0.02
MULTIBEAM = ["sonar.type=multibeam", "swath_width=", "lane_spacing=", f"grid_resolution={CELL}"]
SITE = ["area_width=4", "area_height=40", "origin=[-2,-20]", "seabed.depth=-8"]


class Bench:
    """The vehicle heads east over the origin, 3 m above the bed."""

    def __init__(self, *overrides):
        scenario = Scenario.load("basic", [*MULTIBEAM, *SITE, *overrides])
        self.mission = scenario.resolved
        self.plant, self.fan = scenario.build_plant(), fan_of(scenario.mission.sonar_model)
        self.grid, self.sweep = scenario.swath.empty_grid(), Sweep()

    def ping(self, x=0.0, roll=0.0, turn_rate=0.0):
        quat = tuple(np.roll(Rotation.from_euler("x", roll, degrees=True).as_quat(), 1).tolist())
        motion = AT_REST._replace(
            position=(x, 0.0, -5.0), orientation=quat, spin=(0.0, 0.0, turn_rate)
        )
        ping(self.plant.engine, self.plant.walls, self.fan, motion)
        self.sweep = cover(self.grid, self.sweep, motion, self.fan.soundings)
        return np.array([to_world(quat, tuple(row)) for row in self.fan.soundings.tolist()])

    def seen(self):
        """From south to north, where the covered strips start and stop."""
        column = np.pad(self.grid.passes.any(axis=1), 1)
        return self.grid.corner[1] + CELL * np.flatnonzero(np.diff(column))


def test_a_120_degree_multibeam_at_3_m_covers_10_39_m():
    bench = Bench()
    points = bench.ping()
    assert bench.mission.swath_width == pytest.approx(10.39, abs=0.005)
    assert bench.mission.lane_spacing == pytest.approx(0.8 * bench.mission.swath_width)
    assert points[:, 2] == pytest.approx(-3)
    assert np.ptp(points[:, 1]) == pytest.approx(10.39, abs=0.005)
    assert bench.seen() == pytest.approx([-5.196, 5.196], abs=CELL)


def test_10_degrees_of_roll_cuts_one_side_to_3_58_m():
    bench = Bench()
    bench.ping(roll=10)
    assert bench.seen() == pytest.approx([-3.575, 3 * np.tan(np.radians(70))], abs=CELL)


def test_the_range_cuts_the_swath():
    bench = Bench("sonar.range=5", "sonar.beams=1024")
    bench.ping()
    assert bench.mission.swath_width == 8
    assert bench.seen() == pytest.approx([-4, 4], abs=2 * CELL)


def test_a_slope_narrows_the_uphill_side_and_widens_the_other():
    bench = Bench("seabed.slope_deg=5", "seabed.slope_heading_deg=90")
    bench.ping()
    edge, slope = np.tan(np.radians([60, 5]))
    expected = [-3 * edge / (1 + edge * slope), 3 * edge / (1 - edge * slope)]
    assert bench.seen() == pytest.approx(expected, abs=CELL)


def test_a_side_scan_is_blind_underneath_and_reaches_its_slant_range():
    bench = Bench("sonar={type: sidescan, range: 15, nadir_gap_deg: 60}")
    bench.ping()
    near, far = 3 * np.tan(np.radians(30)), np.sqrt(15**2 - 3**2)
    assert bench.seen() == pytest.approx([-far, -near, near, far], abs=CELL)
    assert bench.mission.lane_spacing == pytest.approx(0.8 * (far - near))


@pytest.mark.parametrize("roll", [0, 3])
def test_a_low_side_scan_reaches_ten_times_its_altitude(roll):
    bench = Bench("sonar={type: sidescan, range: 100}", "seabed.depth=-6")
    bench.ping(CELL / 2, roll=roll)
    right, left = np.tan(np.radians([20 - roll, 20 + roll]))
    assert bench.seen() == pytest.approx([-10.02, -right, left, 10.02], abs=CELL)
    assert bench.mission.swath_width == pytest.approx(20.04, abs=0.01)


def test_a_very_wide_multibeam_is_limited_by_its_grazing_angle_too():
    bench = Bench("sonar.opening_deg=170", "seabed.depth=-6")
    bench.ping(CELL / 2)
    assert bench.seen() == pytest.approx([-10.02, 10.02], abs=CELL)


def test_a_ridge_casts_a_shadow(tmp_path):
    north = np.arange(-29.95, 30, 0.1)[::-1]
    heights = np.where(np.abs(north - 2) < 0.3, -7.0, -8.0)[:, None].repeat(600, axis=1)
    head = "ncols 600\nnrows 600\nxllcorner -30\nyllcorner -30\ncellsize 0.1"
    np.savetxt(tmp_path / "ridge.asc", heights, "%g", header=head, comments="")
    bench = Bench("seabed={file: ridge.asc}", "sonar.range=8")
    bench.ping()
    # The ray over the crest, 2 m down and 2.25 m out, lands half as far again.
    assert bench.seen() == pytest.approx([-5.196, 2.25, 3.375, 5.196], abs=0.15)


def test_a_pile_stops_the_beams():
    pile = "[[-1,2],[1,2],[1,3],[-1,3]]"
    bench = Bench(f"area={{boundary: [[-9,-20],[9,-20],[9,20],[-9,20]], holes: [{pile}]}}")
    assert bench.ping()[:, 1].max() == pytest.approx(2)
    assert bench.seen() == pytest.approx([-5.196, 2], abs=CELL)


def test_passes_are_counted_and_not_pings():
    bench, line = Bench("grid_resolution=0.1"), np.linspace(-4, 4, 800).tolist()
    for x in line:
        bench.ping(x)
    assert np.unique(bench.grid.passes).tolist() == [0, 1]
    for x in line[::-1]:
        bench.ping(x)
    assert np.unique(bench.grid.passes).tolist() == [0, 2]


@pytest.mark.parametrize("cell", [0.1, 1.0])
def test_pings_far_apart_leave_ground_unseen_in_a_run(cell):
    lane = ["area_width=200", "area_height=8", "lanes=centred", "seabed.depth=-8"]
    keys = [*MULTIBEAM, *lane, "sonar.ping_rate=5", f"grid_resolution={cell}"]
    width = np.radians(1) * np.hypot(np.linspace(-4, 4, 801), 3).mean()
    coverage = fly(Scenario.load("basic", keys)).summary.coverage
    assert coverage == pytest.approx(width / 0.2, abs=0.02)


@pytest.mark.parametrize("asked", [False, True])
def test_pings_in_a_turn_count_only_if_asked(asked):
    bench = Bench(*["sonar.count_turns=true"] * asked)
    bench.ping(turn_rate=0.2)
    assert bench.grid.passes.any() == asked
