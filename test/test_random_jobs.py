"""A sample of benchmarks/random_jobs.py, and proof that its judge catches planted faults."""

import json
from dataclasses import replace

import judge
import numpy as np
import pytest
import shapely
from job_trial import try_job
from job_truth import Bed, Craft, Job, local_frame
from judge_coverage import chance_seen, sample_points
from judge_tether import taut_lines
from judge_water import prospect
from random_jobs import random_job

ORIGIN = [50, -5]
HOME = [5, 20]
PILE = shapely.box(19, 19, 21, 21)
ROUND_THE_PILE = [HOME, [20, 12], [30, 20], [20, 28], HOME]
BEHIND_THE_PILE = [HOME, [20, 12], [30, 22], [20, 12], HOME]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_a_random_job_is_safe_and_its_verdict_true(seed):
    trial = try_job(seed)
    assert trial.verdict != "crashed", trial.reason
    assert trial.unsafe == trial.false_pass == []
    if trial.verdict == "passed":
        assert trial.second_outcome == "completed", trial.reason
    if trial.verdict == "refused":
        assert trial.prospect.obstacle, trial.reason


def test_a_seed_fixes_its_job(tmp_path):
    first, again, other = (
        random_job(seed, tmp_path / name).path.read_text()
        for seed, name in [(1, "first"), (1, "again"), (2, "other")]
    )
    assert first == again != other


def basin(shoal=-10, **keys):
    """40 m square and 10 m deep, with a pile in the middle and a patch of bed at (10, 10)."""
    area = shapely.box(0, 0, 40, 40) - PILE
    rings = [np.array(ring.coords) for ring in (area.exterior, *area.interiors)]
    heights = np.full((41, 41), -10.0)
    heights[7:14, 7:14] = shoal
    usual = {"launch": HOME, "target_depth": -5, "sonar": {"type": "disc"}, "swath_width": 8}
    return Job(
        path=None,
        keys=usual | {"area": {"origin_deg": ORIGIN}} | keys,
        area=area,
        walls=np.vstack([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings]),
        keep_outs=shapely.Polygon(),
        bed=Bed(heights, np.eye(2, 3)),
        tide=np.zeros((1, 2)),
        current=0,
        craft=Craft((0.6, 0.4, 0.4), 125, 200, 0),
    )


def export_faults(job, corners, folder):
    frame = local_frame(ORIGIN)
    items = [
        {
            "command": 16,
            "frame": 3,
            "params": [0, 0, 0, None, *frame(*each, inverse=True)[::-1], -5],
        }
        for each in corners
    ]
    (folder / "plan.plan").write_text(json.dumps({"mission": {"items": items}}))
    rows = [f"{east},{north},lane,-5,1" for east, north in corners]
    (folder / "plan.csv").write_text("\n".join(["x_m,y_m,kind,z_m,dive", *rows]))
    dive = {"launch": HOME, "start_s": 0, "duration_s": 100}
    (folder / "summary.json").write_text(json.dumps({"dives": [dive]}))
    return {fault.kind for fault in judge.export_faults(job, folder)}


@pytest.mark.parametrize(
    ("job", "corners", "kinds"),
    [
        (basin(), BEHIND_THE_PILE, set()),
        (basin(), ROUND_THE_PILE, {"fouled"}),
        (basin(untethered=True), ROUND_THE_PILE, set()),
        (basin(), [*ROUND_THE_PILE[:4], [12, 14], *ROUND_THE_PILE[3::-1]], {"fouled"}),
        (basin(tether={"length": 25}), BEHIND_THE_PILE, {"tether length"}),
        (basin(shoal=-5.1), [HOME, [10, 5], HOME], {"bed"}),
        (basin(shoal=-5.3), [HOME, [10, 5], HOME], set()),
        (replace(basin(-5.3), tide=np.array([[0, 0], [99, -1]])), [HOME, [10, 5], HOME], {"bed"}),
        (basin(shoal=1), [HOME, [3, 3], [16, 3], [16, 16], HOME], {"fouled"}),
        (basin(), [HOME, [30, 20.2], HOME], {"wall"}),
        (basin(), [HOME, [0.3, 30], HOME], {"wall"}),
        (
            replace(basin(), keep_outs=shapely.box(3, 25, 7, 27)),
            [HOME, [5, 35], HOME],
            {"keep-out"},
        ),
    ],
)
def test_the_judge_finds_what_is_planted_in_an_export(job, corners, kinds, tmp_path):
    assert export_faults(job, corners, tmp_path) == kinds


@pytest.mark.parametrize("seed", range(5))
def test_a_tether_that_retraces_its_way_comes_free(seed):
    random = np.random.default_rng(seed)
    path, corners = random.uniform(0, 10, (30, 2)), random.uniform(0, 10, (40, 2))
    lines = list(taut_lines(np.vstack([path, path[-2::-1]]), corners))
    assert max(map(len, lines)) > 10
    assert len(lines[-1]) == 2


def track_along(corners, roll=0.0, battery_left=1.0):
    """At 0.5 m/s and 5 m deep, facing east."""
    places = np.array(shapely.LineString(corners).segmentize(0.05).coords)
    same = {"z_m": -5, "roll_rad": roll, "pitch_rad": 0, "yaw_rad": 0, "battery_left": battery_left}
    track = {"time_s": np.arange(len(places)) / 10, "x_m": places[:, 0], "y_m": places[:, 1]}
    return track | {name: np.full(len(places), float(value)) for name, value in same.items()}


@pytest.mark.parametrize(
    ("keys", "state", "kinds"),
    [
        ({"requirements": {"coverage": 0.1, "clearance": 3.4}}, {}, set()),
        ({"requirements": {"coverage": 0.3}}, {}, {"coverage"}),
        ({"requirements": {"clearance": 4}}, {}, {"clearance"}),
        ({}, {"roll": 0.6}, {"tilt"}),
        ({"shoal": -2}, {}, {"left out"}),
        ({"tether": {"length": 32}}, {}, {"left out"}),
        (
            {"tether": {"length": 32}, "requirements": {"coverage": 0.1, "tether_reserve": 5}},
            {},
            {"tether length"},
        ),
        (
            {"battery": {}, "requirements": {"coverage": 0.1, "battery_reserve": 0.2}},
            {"battery_left": 0.19},
            {"battery"},
        ),
    ],
)
def test_the_judge_finds_what_is_planted_in_a_pass(keys, state, kinds):
    track = track_along([HOME, [20, 14.8], [30, 14.8], [20, 14.8], HOME], **state)
    faults = judge.pass_faults(basin(**keys), [{"launch": HOME, "start_s": 0}], track)
    assert {fault.kind for fault in faults} == kinds


@pytest.mark.parametrize(
    ("sonar", "width"),
    [
        ({"type": "multibeam", "opening_deg": 90, "range": 30}, 10),
        ({"type": "sidescan", "range": 7}, 2 * (24**0.5 - 5 * np.tan(np.radians(20)))),
    ],
)
def test_the_judge_sees_a_fans_swath(sonar, width):
    job = basin(sonar=sonar | {"beam_width_deg": 2, "ping_rate": 10})
    track = np.column_stack([track_along([[5, 10], [35, 10]])[name] for name in judge.POSE])
    seen = chance_seen(job, sample_points(job.area), [track])
    assert seen.mean() * job.area.area == pytest.approx(30 * width, rel=0.04)


@pytest.mark.parametrize(
    ("job", "obstacle"),
    [
        (basin(), ""),
        (basin(shoal=-2, launch=[10, 10]), "launch"),
        (replace(basin(), current=0.6), "current"),
        (basin(tether={"length": 30}), "tether"),
        (basin(battery={"capacity_wh": 100}), "battery"),
        (basin(battery={"capacity_wh": 100}, dives="auto"), ""),
    ],
)
def test_what_keeps_a_job_from_being_dived(job, obstacle):
    assert prospect(job).obstacle == obstacle
