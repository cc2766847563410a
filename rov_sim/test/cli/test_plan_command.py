"""`rov plan`: its verdict, its exit status, and what it exports."""

import csv
import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
import yaml

from rov_guidance.site.frame import LocalFrame
from rov_sim.direct import fly
from rov_sim.mission import Mission

FRAME = LocalFrame(50.0, -5.0)
BASIN = {"origin_deg": [50, -5], "boundary": [[0, 0], [36, 0], [36, 20], [0, 20]]}
FAN = {"type": "multibeam", "ping_rate": 25, "beam_width_deg": 2, "beams": 32}


def write(**keys):
    keys = {"vehicle": "bluerov2_heavy", "area": BASIN, **keys}
    Path("job.yaml").write_text(yaml.safe_dump(keys))
    return "job.yaml"


def chart(height):
    x, y = np.meshgrid(np.arange(-19.75, 60, 0.5), np.arange(39.75, -20, -0.5))
    place = {"crs": FRAME.crs, "transform": rasterio.Affine(0.5, 0, -20, 0, -0.5, 40)}
    with rasterio.open("bed.tif", "w", "GTiff", 160, 120, 1, dtype="float32", **place) as file:
        file.write(height(x, y).astype("float32"), 1)
    return {"file": "bed.tif"}


def shoal():
    return chart(lambda x, y: np.maximum(-3 - np.hypot(x - 18, y - 10) / 1.5, -8))


def summary_of(folder="out"):
    return json.loads(Path(folder, "summary.json").read_text())


def exported(name):
    items = json.loads(Path(name).read_text())["mission"]["items"]
    return FRAME.to_local(np.array([i["params"][5:3:-1] for i in items if i["command"] == 16]))


@pytest.fixture
def plan(rov):
    def run(**keys):
        ran = rov("plan", write(**keys), "--out", "out")
        assert ran.returncode < 2, ran.stderr
        return ran, summary_of(), sorted(path.name for path in Path("out").glob("*.plan"))

    return run


def test_its_figures_are_those_of_a_flight_with_no_infill(plan):
    bed = chart(lambda x, y: -9 + np.sin(x / 2) * np.cos(y / 3))
    sonar = {**FAN, "type": "sidescan", "range": 9}
    ran, summary, plans = plan(seabed=bed, sonar=sonar, target_altitude=2, launch=[3, 3])
    flown = fly(Mission.load("job.yaml")).summary
    assert (ran.returncode, summary["passed"], plans) == (0, True, ["plan.plan"])
    for key in ("coverage", "duration_s", "energy_wh"):
        assert summary[key] == getattr(flown, key)
    assert summary["dives"][0]["launch"] == [3, 3]


def test_short_coverage_exits_1_and_still_exports(plan):
    ran, summary, plans = plan(lane_spacing=14, swath_width=6, requirements={"coverage": 0.9})
    assert (ran.returncode, summary["passed"], plans) == (1, False, ["plan.plan"])
    assert summary["coverage"] < 0.9
    assert summary["dangers"] == []


def test_the_route_goes_round_a_shoal_and_fails_for_what_that_leaves_out(plan):
    ran, summary, _ = plan(seabed=shoal(), sonar=FAN)
    within_half_a_metre_of_the_keel = 1.5 * (5 + 0.19 + 0.5 - 3)
    route = shapely.LineString(exported("out/plan.plan"))
    assert route.distance(shapely.Point(18, 10)) > within_half_a_metre_of_the_keel + 0.37
    assert ran.returncode == 1
    assert [each["name"] for each in summary["requirements"]] == ["bed"]
    assert "left out for the bed" in ran.stdout


@pytest.mark.parametrize("sonar", [FAN, {"type": "disc"}], ids=["fan", "disc"])
def test_ground_behind_a_narrow_sill_is_left_out_for_the_bed(plan, sonar):
    neck = [[16, 0], [16, 8], [20, 8], [20, 0], [36, 0], [36, 20], [20, 20], [20, 12], [16, 12]]
    area = {**BASIN, "boundary": [[0, 0], *neck, [16, 20], [0, 20]]}
    sill = chart(lambda x, y: np.where((abs(x - 18) < 0.5) & (abs(y - 10) < 2), -3.0, -8.0))
    ran, summary, _ = plan(area=area, seabed=sill, sonar=sonar, launch=[3, 3])
    assert ran.returncode == 1
    assert summary["left_out_m2"]["bed"] == pytest.approx(16 * 20, rel=0.05)


def test_ground_left_out_passes_if_the_required_coverage_is_met(plan):
    ran, summary, _ = plan(seabed=shoal(), sonar=FAN, requirements={"coverage": 0.8})
    assert (ran.returncode, summary["passed"]) == (0, True)
    assert summary["left_out_m2"]["bed"] > 20


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"standoff": 0.2}, "wall"),
        ({"seabed": {"depth": -5.5}}, "bed"),
        ({"battery": {"capacity_wh": 5}}, "battery_flat"),
        ({"vehicle": "three_thruster", "cruise_speed": 0.9}, "tilt_deg"),
        ({"launch": [18, 10], "seabed": shoal}, "bed"),
    ],
)
def test_danger_withholds_the_plan(plan, keys, cause):
    keys = {key: value() if callable(value) else value for key, value in keys.items()}
    ran, summary, plans = plan(swath_width=3, lanes="edge", **keys)
    assert (ran.returncode, summary["passed"], plans) == (1, False, [])
    assert cause in [danger["cause"] for danger in summary["dangers"]]
    assert not fly(Mission.load("job.yaml")).summary.passed


def test_a_route_too_long_to_fly_is_checked_and_estimated(plan):
    lake = {**BASIN, "boundary": [[0, 0], [3000, 0], [3000, 2500], [0, 2500]]}
    ran, summary, plans = plan(area=lake, swath_width=50, cruise_speed=0.5)
    assert (ran.returncode, summary["passed"], plans) == (0, None, ["plan.plan"])
    assert summary["estimated"]
    assert "(estimate)" in ran.stdout
    assert summary["duration_s"] == pytest.approx(summary["planned_distance_m"] / 0.5, rel=0.01)


@pytest.mark.parametrize(
    ("keys", "is_exported"),
    [
        ({"lane_spacing": 100, "requirements": {"coverage": 0.9}}, True),
        ({"current": {"speed": 2}}, False),
    ],
)
def test_a_route_too_long_to_fly_still_fails_for_what_is_known(plan, keys, is_exported):
    lake = {**BASIN, "boundary": [[0, 0], [5000, 0], [5000, 2500], [0, 2500]]}
    ran, summary, plans = plan(area=lake, swath_width=50, cruise_speed=0.5, **keys)
    assert (ran.returncode, summary["estimated"], bool(plans)) == (1, True, is_exported)


def test_the_speed_that_needs_the_fewest_batteries_does_need_that_many(rov):
    keys = {"launch": [2, 2], "dives": "auto", "battery": {"capacity_wh": 14}, "swath_width": 4}
    rov("plan", write(**keys, requirements={"battery_reserve": 0.2}), "--out", "out")
    fewest = summary_of()["fewest_batteries"]
    rov("plan", "job.yaml", "--out", "slow", "--set", f"cruise_speed={fewest['speed_m_s']}")
    assert len(summary_of("slow")["dives"]) == fewest["batteries"] < len(summary_of()["dives"])


def test_a_job_too_big_for_one_dive_gets_a_plan_for_each_from_a_boat(plan):
    area = {**BASIN, "boundary": [[0, 0], [120, 0], [120, 40], [0, 40]], "open_water": True}
    equipment = {"tether": {"length": 45}, "battery": {"capacity_wh": 60}}
    needs = {"coverage": 0.99, "battery_reserve": 0.2}
    ran, summary, plans = plan(area=area, dives="auto", boat=True, requirements=needs, **equipment)
    dives = summary["dives"]
    assert (ran.returncode, plans) == (0, [f"dive-{n + 1}.plan" for n in range(len(dives))])
    assert 0.8 * 60 * (len(dives) - 2) < summary["energy_wh"] < 0.8 * 60 * len(dives)
    for dive, name in zip(dives, plans, strict=True):
        route = exported(Path("out", name))
        assert route[[0, -1]] == pytest.approx(np.array([dive["launch"]] * 2), abs=0.01)
        assert 1.1 * np.hypot(np.hypot(*(route - route[0]).T).max(), 5) <= 45
        assert dive["battery_left"] >= 0.2
    with Path("out/plan.csv").open() as file:
        numbers = [int(row["dive"]) for row in csv.DictReader(file)]
    assert np.unique(numbers).tolist() == list(range(1, len(dives) + 1))
    assert summary["fewest_batteries"]["batteries"] <= len(dives)
    assert "Fewest batteries" in ran.stdout


def test_over_fifty_dives_are_refused(rov):
    area = {**BASIN, "boundary": [[0, 0], [3000, 0], [3000, 2500], [0, 2500]]}
    ran = rov("plan", write(area=area, dives="auto", boat=True, tether={"length": 100}))
    assert ran.returncode == 2
    assert "the limit is 50" in ran.stderr


def test_the_infill_of_a_recorded_dive_is_checked_like_any_plan(rov):
    times = np.arange(0, 60, 0.5)
    rows = np.column_stack([times, 3 + times / 2, np.full(120, 2.0), np.full(120, -5.0)])
    np.savetxt("dive.csv", rows, "%.2f", ",", header="time_s,x_m,y_m,z_m", comments="")
    job = write(seabed=shoal(), sonar=FAN, launch=[3, 3], requirements={"coverage": 0.8})
    assert rov("coverage", job, "dive.csv", "--out", "out").returncode == 1
    route = exported("out/infill.plan")
    assert shapely.LineString(route).distance(shapely.Point(18, 10)) > 1.5 * 2.69 + 0.37
    assert np.ptp(np.unwrap(np.angle((route - (18, 10)) @ [1, 1j]))[[0, -1]]) < 0.01

    ran = rov("coverage", job, "dive.csv", "--out", "flat", "--set", "battery.capacity_wh=3")
    assert not list(Path("flat").glob("*.plan"))
    assert "The infill is not safe" in ran.stdout


def test_infill_is_planned_for_the_tide_after_its_log_and_a_tilted_log_fails(rov):
    began = datetime(2027, 6, 1, 4, tzinfo=UTC).timestamp()
    rows = [f"{began + s},{20 + s / 4},10,-2.5,40" for s in range(60)]
    Path("late.csv").write_text("\n".join(["time,x_m,y_m,z_m,pitch_deg", *rows]))
    ebb = [
        ["2027-06-01 00:00", 3, 0, 0],
        ["2027-06-01 04:00", 0, 0, 0],
        ["2027-06-01 06:00", 0, 0, 0],
    ]
    beach = chart(lambda x, y: -1 - x / 4)
    job = write(seabed=beach, target_depth=-2.5, tide={"zone": "UTC", "rows": ebb}, launch=[30, 10])
    ran = rov("coverage", job, "late.csv", "--out", "out")
    assert exported("out/infill.plan")[:, 0].min() > 4 * (2.5 + 0.19 + 0.5 - 1)
    assert "a start at 2027-06-01 04:10" in ran.stdout
    assert "tilt_deg" in [each["name"] for each in summary_of()["requirements"]]


@pytest.mark.slow
def test_init_writes_a_real_day_that_passes(rov):
    ring = FRAME.to_geographic(np.array([[0, 0], [60, 0], [60, 45], [0, 45], [0, 0]], float))
    Path("quay.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring.tolist()]}))
    assert rov("init", "quay.geojson").returncode == 0
    mission = Mission.load("quay.yaml")
    assert (mission.water_density, mission.dives, mission.boat) == (1025, "auto", True)
    assert mission.tether
    assert mission.battery
    assert rov("plan", "quay.yaml", "--out", "out").returncode == 0
