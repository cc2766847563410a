"""`rov coverage`, on logs whose answers are known."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
from live_graph import read_summary

from rov_common import InputError
from rov_sim.cli.coverage_command import coverage
from rov_sim.direct import fly
from rov_sim.scenario import Scenario


def rows_of(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


def write_log(name, north, gap=False):
    times = np.arange(0, 40.1, 0.5)
    times = times[(times <= 10) | (times >= 30)] if gap else times
    Path(name).write_text("time_s,x_m,y_m\n" + "".join(f"{t},{t + 0.1},{north}\n" for t in times))
    return name


def test_recorded_dives_are_scored_together_and_a_gap_in_a_log_is_not_ground(rov):
    line = [
        "--set",
        "sonar.type=multibeam",
        "--set",
        "seabed.depth=-9",
        "--set",
        "sonar.opening_deg=90",
        "--set",
        "sonar.ping_rate=25",
    ]
    logs = write_log("south.csv", 4), write_log("<north>.csv", 12, gap=True)
    done = rov(
        "coverage", "basic", *logs, *line, "--set", "requirements.coverage=0.9", "--out", "out"
    )
    summary = read_summary("out")
    assert (done.returncode, summary["source"], summary["logs"][1]["gaps"]) == (1, "recorded", 1)
    assert summary["coverage"] == pytest.approx(0.75, abs=0.01)
    (gap,) = rows_of("out/gaps.csv")
    assert [float(gap[key]) for key in ("x_m", "y_m", "area_m2")] == pytest.approx(
        [20, 12, 160], rel=0.05
    )
    assert "infill" in {row["kind"] for row in rows_of("out/infill.csv")}
    page = Path("out/report.html").read_text()
    assert all(text in page for text in ("Recorded", "&lt;north&gt;.csv", "90° opening", "FAIL"))


def scored(lines, *overrides, depth=None, noise=0.0, rate=2):
    """The summary of a multibeam's log along these corners of `basic`, at 0.5 m/s."""
    route = shapely.LineString(lines)
    times = np.arange(0, 2 * route.length, 1 / rate)
    points = shapely.get_coordinates(shapely.line_interpolate_point(route, times / 2))
    points += np.random.default_rng(0).normal(0, noise, points.shape)
    columns = [times, *points.T] + ([] if depth is None else [depth + 0 * times])
    header = "time_s,x_m,y_m" + ",depth_m" * (depth is not None)
    np.savetxt("dive.csv", np.column_stack(columns), delimiter=",", header=header, comments="")
    shutil.rmtree("out", ignore_errors=True)
    sonar = "sonar={type: multibeam, opening_deg: 90, ping_rate: 25}"
    base = [sonar, "target_altitude=3", "swath_width="]
    coverage("basic", [Path("dive.csv")], [*base, *overrides], Path("out"))
    return read_summary("out")


ONE_LANE = [(-5, 8), (45, 8)]


def test_an_assumed_bed_is_still_assumed_in_the_saved_mission():
    first = scored(ONE_LANE, depth=2)
    coverage("out/mission.yaml", [Path("dive.csv")], [], Path("again"))
    assert read_summary("again") == first
    assert first["coverage"] == 6 / 16
    assert "planned altitude" in first["warnings"][0]


def test_logged_depth_counts_over_a_known_bed_but_not_on_the_surface():
    high = scored(ONE_LANE, "seabed.depth=-8", depth=2)
    assert high["coverage"] == 12 / 16
    assert "2.0 times the planned altitude" in high["warnings"][0]
    assert scored(ONE_LANE, "seabed.depth=-8", depth=0.1)["coverage"] == 0


@pytest.mark.parametrize(("noise", "rate"), [(0.3, 5), (0.6, 1)])
def test_noise_neither_widens_a_swath_nor_makes_second_passes(noise, rate):
    assert scored(ONE_LANE, noise=noise, rate=rate)["coverage"] == pytest.approx(6 / 16, abs=0.03)
    assert scored(ONE_LANE, "passes=2", noise=noise, rate=rate)["coverage"] < 0.02


def test_a_side_scans_nadir_gap_shows_on_the_default_grid():
    summary = scored(ONE_LANE, "sonar={type: sidescan}", "grid_resolution=")
    one_cell = 0.6 / 16
    assert summary["coverage"] == pytest.approx(1 - 6 * np.tan(np.radians(20)) / 16, abs=one_cell)


@pytest.mark.parametrize("cell", [0.1, 0.5])
def test_gaps_between_a_logs_pings_count_on_any_grid(cell):
    summary = scored(ONE_LANE, "sonar.ping_rate=2", f"grid_resolution={cell}")
    width = np.radians(1) * np.hypot(np.linspace(-3, 3, 601), 3).mean()
    assert summary["coverage"] == pytest.approx(6 / 16 * width / 0.25, abs=0.005)


def test_slight_noise_opens_no_gaps_between_pings():
    summary = scored(ONE_LANE, "sonar.ping_rate=15", noise=0.02, rate=10)
    assert summary["coverage"] == pytest.approx(6 / 16, abs=0.002)


def test_a_logged_disc_does_not_see_through_a_wall():
    slot = "[[-9,0],[49,0],[49,16],[-9,16],[-9,6.1],[48,6.1],[48,5.9],[-9,5.9]]"
    summary = scored([(-8, 8), (43, 8)], "sonar={type: disc}", f"area.boundary={slot}")
    seen = shapely.LineString([(-8, 8), (43, 8)]).buffer(5) & shapely.box(-9, 6, 49, 16)
    assert summary["coverage"] == pytest.approx(seen.area / (58 * 16), abs=0.01)


def test_a_copied_log_is_not_a_second_pass():
    logs = [Path(write_log(name, 4)) for name in ("dive.csv", "copy.csv")]
    with pytest.raises(InputError, match="logs of one dive"):
        coverage("basic", logs, ["passes=2"], None)


def test_clearance_is_not_measured_across_a_gap_in_a_log():
    pile = "area={boundary: [[-5,-5],[45,-5],[45,20],[-5,20]], "
    pile += "holes: [[[18,2],[22,2],[22,6],[18,6]]]}"
    coverage("basic", [Path(write_log("dive.csv", 4, gap=True))], [pile], Path("out"))
    assert read_summary("out")["clearance_m"] == pytest.approx(4.9)


def test_a_recorded_dive_is_scored_over_the_bed_as_the_tide_had_it(tmp_path):
    keys = ["sonar.type=multibeam", "seabed.depth=-9", "target_altitude=2", "swath_width="]
    keys.append("tide={zone: UTC, start: 2027-03-01 00:00}")
    keys.append("tide.rows=[[2027-03-01 00:00, 2, 0, 0], [2027-03-01 00:05, 0, 0, 0]]")
    flown = fly(Scenario.load("basic", keys))
    header = "time_s,x_m,y_m,z_m,roll_rad,pitch_rad,yaw_rad"
    np.savetxt(tmp_path / "dive.csv", flown.track[:, :7], delimiter=",", header=header, comments="")
    coverage("basic", [tmp_path / "dive.csv"], keys, tmp_path / "scored")
    scored = json.loads((tmp_path / "scored" / "summary.json").read_text())
    assert flown.summary.coverage < 0.9
    assert scored["coverage"] == pytest.approx(flown.summary.coverage, abs=0.02)
    assert scored["clearance_m"] == pytest.approx(flown.summary.clearance_m, abs=0.01)
