"""Surveys of outlines, in the direct loop and through the commands."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from live_graph import PATIENCE, executable, read_summary
from numpy.testing import assert_allclose

from rov_common import InputError
from rov_sim.cli.coverage_command import coverage
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.output.run_folder import start_run, write_run
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]
BASIN = "area.boundary=[[0,0],[30,0],[30,20],[0,20]]"
CORNERS = [(5.0, 52.0), (5.0006, 52.0), (5.0006, 52.0002), (5.0, 52.0002), (5.0, 52.0)]


def flown(*overrides):
    return fly(Mission.load("basic", [*BLUEROV, *overrides]))


def rov(*arguments):
    command = [executable("rov_sim", "rov"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


def rows_of(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def harbour():
    return fly(Mission.load("harbour"))


def test_infill_closes_the_gaps_of_the_harbour(harbour):
    summary = harbour.summary
    assert (summary.passed, summary.warnings) == (True, [])
    assert 0.99 < summary.coverage_before_infill < 0.999 <= summary.coverage_of_reachable
    assert "infill" in harbour.plan.kinds


def test_every_leg_of_the_harbour_keeps_its_standoff(harbour):
    walls = harbour.scenario.plan.walls
    assert shapely.LineString(harbour.plan.points).distance(walls) >= 1 - 1e-6
    flown_clearance = shapely.LineString(harbour.track[:, 1:3]).distance(walls)
    assert harbour.summary.clearance_m == pytest.approx(flown_clearance)


def test_the_harbour_dive_starts_and_ends_afloat_and_follows_the_bed_between(harbour):
    mission, positions = harbour.mission, harbour.track[:, 1:4]
    assert_allclose(positions[[0, -1]], [[*mission.launch, -0.19]] * 2, atol=0.11)
    under_way = np.hypot(*(positions[:, :2] - mission.launch).T) > 1
    east = positions[under_way, 0] - harbour.scenario.site.extent.width / 2
    bed = mission.seabed.depth - np.tan(np.radians(mission.seabed.slope_deg)) * east
    assert_allclose(positions[under_way, 2] - bed, mission.target_altitude, atol=0.1)


def test_ground_that_cannot_be_reached_stays_in_the_score():
    neck = "[[0,0],[20,0],[20,9.5],[40,9.5],[40,0],[50,0],[50,20],"
    neck += "[40,20],[40,10.5],[20,10.5],[20,20],[0,20]]"
    summary = flown(
        f"area.boundary={neck}", "swath_width=4", "lane_spacing=3", "requirements.coverage=0.99"
    ).summary
    assert (summary.outcome, summary.passed, summary.area_m2) == ("completed", False, 620)
    assert summary.coverage_of_reachable > 0.995
    assert summary.coverage == pytest.approx(1 - summary.unreachable_m2 / 620, abs=0.01)
    assert 200 < summary.unreachable_m2 < 220
    assert "cannot be reached" in summary.warnings[0]


@pytest.mark.parametrize("sonar", ["disc", "multibeam", "sidescan"])
def test_200_percent_coverage(sonar):
    settings = [
        f"sonar={{type: {sonar}, range: 8}}",
        "swath_width=",
        "lane_spacing=",
        "target_altitude=2",
    ]
    result = flown(BASIN, *settings, "passes=2", "requirements.coverage=0.99")
    assert result.summary.passed
    assert np.mean(result.ground.passes >= 2) >= 0.99


def test_a_current_that_pins_the_vehicle_to_a_wall_is_a_named_outcome():
    result = flown(BASIN, "current.velocity=[0,1.5,0]")
    assert result.summary.outcome == "hit_wall"
    assert 20 - np.hypot(0.23, 0.29) - 0.03 < result.track[-1, 2] < 20 - 0.2


def test_a_level_dive_into_a_rising_bed_grounds_where_it_should():
    result = flown("seabed={depth: -6, slope_deg: 5, slope_heading_deg: 180}")
    assert result.summary.outcome == "grounded"
    keel_meets_bed = 20 + (1 - 0.19) / np.tan(np.radians(5))
    assert result.track[-1, 1] + 0.23 == pytest.approx(keel_meets_bed, abs=0.1)
    assert "too high" in result.summary.warnings[0]


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["area.boundary=[[0,0],[10,10],[10,0],[0,10]]"], r"area: .*5.*5"),
        ([BASIN, "launch=[-5,5]"], "launch: "),
        ([BASIN, "standoff=11"], "standoff: "),
        ([BASIN, "area.open_water=[5]"], "only 4 edges"),
        (["area.file=none.kml"], "none.kml"),
        (["sonar={type: multibeam, range: 2}"], "sonar.range: 2 m sees no ground"),
    ],
    ids=range(6),
)
def test_a_site_that_cannot_be_flown_is_refused(overrides, cause):
    with pytest.raises(InputError, match=cause):
        Scenario.load("basic", overrides)


@pytest.fixture
def quay():
    """A mission that `rov init` wrote for a small geographic outline."""
    Path("the quay.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [CORNERS]}))
    assert rov("init", "the quay.geojson").returncode == 0
    return Path("the quay.yaml")


def test_init_never_overwrites_and_plan_predicts_the_survey(quay):
    assert rov("init", "the quay.geojson").returncode == 2
    plain = ["--set", "requirements.coverage=", "--set", "launch=[0,0]"]
    assert "not ArduSub's" in rov("plan", quay, *plain, "--out", "plan").stdout
    rov("survey", quay, *plain, "--out", "run")
    predicted, real = read_summary("plan"), read_summary("run")
    geodesic = abs(pyproj.Geod(ellps="WGS84").geometry_area_perimeter(shapely.Polygon(CORNERS))[0])
    assert predicted["area_m2"] == pytest.approx(geodesic, rel=1e-4)
    assert predicted["planned_distance_m"] == pytest.approx(real["planned_distance_m"])
    assert predicted["coverage"] == pytest.approx(real["coverage"], abs=0.03)
    assert predicted["duration_s"] == pytest.approx(real["duration_s"], rel=0.05)
    assert predicted["energy_wh"] == pytest.approx(real["energy_wh"], rel=0.15)
    files = {path.name for path in Path("plan").iterdir()}
    assert files >= {"plan.csv", "plan.png", "plan.geojson", "plan.plan"}


def test_a_geographic_run_is_placed_on_the_earth_and_flies_again_from_its_folder(quay):
    assert rov("survey", quay, "--out", "run").returncode == 0
    outline = shapely.Polygon(CORNERS)
    for name in ("track.csv", "plan.csv"):
        places = [(row["longitude_deg"], row["latitude_deg"]) for row in rows_of(Path("run", name))]
        assert outline.contains(shapely.MultiPoint(np.array(places, float)))
    with rasterio.open("run/coverage.tif") as image:
        to_degrees = pyproj.Transformer.from_crs(image.crs, "EPSG:4326", always_xy=True)
        assert to_degrees.transform_bounds(*image.bounds) == pytest.approx(outline.bounds, abs=5e-6)
        assert (image.read(1, masked=True) > 0).mean() == pytest.approx(
            read_summary("run")["coverage"]
        )
    assert "Simulated" in Path("run/report.html").read_text()

    shutil.move("run", "moved")
    Path("the quay.geojson").unlink()
    rov("survey", "moved/mission.yaml", "--out", "again")
    assert read_summary("again") == read_summary("moved")


def test_a_run_is_written_even_if_its_outline_has_gone_meanwhile(quay):
    scenario = Scenario.load(quay, ["timeout_seconds=5"])
    folder = start_run(None, "quay", scenario)
    Path("the quay.geojson").unlink()
    write_run(folder, fly(scenario))
    assert Scenario.load(folder / "mission.yaml").site.outline.area == scenario.site.outline.area


def write_log(name, north, gap=False):
    times = np.arange(0, 40.1, 0.5)
    times = times[(times <= 10) | (times >= 30)] if gap else times
    Path(name).write_text("time_s,x_m,y_m\n" + "".join(f"{t},{t + 0.1},{north}\n" for t in times))
    return name


def test_recorded_dives_are_scored_together_and_a_gap_in_a_log_is_not_ground():
    line = [
        "--set",
        "sonar.type=multibeam",
        "--set",
        "seabed.depth=-9",
        "--set",
        "sonar.opening_deg=90",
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


def test_a_simulated_track_scores_as_its_run_did(quay):
    rov("survey", quay, "--set", "requirements.coverage=", "--out", "run")
    assert rov("coverage", "run/mission.yaml", "run/track.csv", "--out", "out").returncode == 0
    assert read_summary("out")["coverage"] == pytest.approx(
        read_summary("run")["coverage"], abs=0.02
    )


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
    base = ["sonar={type: multibeam, opening_deg: 90}", "target_altitude=3", "swath_width="]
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


def test_a_copied_log_is_not_a_second_pass():
    logs = [Path(write_log(name, 4)) for name in ("dive.csv", "copy.csv")]
    with pytest.raises(InputError, match="logs of one dive"):
        coverage("basic", logs, ["passes=2"], None)


def test_clearance_is_not_measured_across_a_gap_in_a_log():
    pile = "area={boundary: [[-5,-5],[45,-5],[45,20],[-5,20]], "
    pile += "holes: [[[18,2],[22,2],[22,6],[18,6]]]}"
    coverage("basic", [Path(write_log("dive.csv", 4, gap=True))], [pile], Path("out"))
    assert read_summary("out")["clearance_m"] == pytest.approx(4.9)


def test_a_small_rock_on_the_route_is_warned_of():
    heights = np.full((100, 300), -20.0)
    heights[48:52, 200:203] = -3
    head = "ncols 300\nnrows 100\nxllcorner 0\nyllcorner -50\ncellsize 1"
    np.savetxt("rock.asc", heights, "%g", header=head, comments="")
    scenario = Scenario.load("basic", ["area_width=290", "seabed.file=rock.asc"])
    assert any("too high for the route, first at 200" in text for text in cautions(scenario))


def test_a_run_that_ends_before_it_has_moved_is_still_scored():
    overrides = ["timeout_seconds=5", "current.velocity=[0,0,0]"]
    summary = fly(Mission.load("harbour", overrides)).summary
    assert (summary.outcome, summary.distance_m) == ("timeout", pytest.approx(0, abs=1e-6))
    assert summary.clearance_m == pytest.approx(3)
