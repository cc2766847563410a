"""One plan for every run, days that allow no plan, and verdicts that must not be a false go."""

import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from rov_common import InputError
from rov_common.io.output import write_files
from rov_guidance import setup
from rov_sim.campaign import table
from rov_sim.campaign.loading import load_bundle
from rov_sim.campaign.workers.flying import fly_row
from rov_sim.cli.campaign_command import campaign
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.output.run_folder import start_run
from rov_sim.scenario import Scenario

# The bed rises to the west. The whole basin can be flown at high water, and none of it at low.
BEACH = """
vehicle: bluerov2_heavy
area: {boundary: [[0, 0], [30, 0], [30, 10], [0, 10]]}
seabed: {depth: -0.5, slope_deg: 4}
target_depth: -2
swath_width: 4
tide: {file: tide.csv, zone: UTC, start: 2027-03-04 06:00}
"""
TIDE = """time,height_m
2027-03-04 06:00,4
2027-03-04 07:00,4
2027-03-04 08:00,2.3
2027-03-04 09:00,2.3
2027-03-04 10:00,0.2
2027-03-04 11:30,0.2
"""
HIGH, HALF, LOW = (f"2027-03-04 {hour}:00" for hour in ("06", "08", "10"))
TIDES = f"vary: {{tide.start: {{values: [{HIGH}, {HALF}, {LOW}]}}}}\n"
SEVERAL = """
vehicle: bluerov2_heavy
area: {boundary: [[0, 0], [30, 0], [30, 16], [0, 16]]}
swath_width: 4
boat: true
dives: auto
tether: {length: 60}
battery: {capacity_wh: 24}
requirements: {battery_reserve: 0.2}
tide: {file: tide.csv, zone: UTC}
"""


def study(mission, keys):
    Path("tide.csv").write_text(TIDE)
    Path("site.yaml").write_text(mission)
    Path("study.yaml").write_text(f"mission: site.yaml\n{keys}")
    return "study.yaml"


def unpacked(mission, keys, *overrides):
    bundle, folder = load_bundle(study(mission, keys), overrides), Path("out").absolute()
    folder.mkdir(exist_ok=True)
    write_files(folder, bundle.files)
    return bundle, folder


def rows_of(bundle, folder):
    lines = [fly_row(bundle, folder, index) for index in range(bundle.campaign.runs)]
    text = b"".join([table.header(bundle.campaign), *lines]).decode()
    return list(csv.DictReader(text.splitlines()))


def causes_of(*arguments):
    return [row["cause"] for row in rows_of(*unpacked(*arguments))]


def summary_of(path, *overrides):
    assert campaign(path, overrides, Path("flown"), 1, None)
    return json.loads(Path("flown/summary.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize(
    "vary",
    [
        f"tide.start: {{values: [{HALF}]}}",
        "tide.file: {values: [neap.csv]}",
        "current.speed: {values: [0.3]}",
        "vehicle: {values: [bluerov2]}",
        "vehicle.mass: {values: [13.4]}",
        "water_density: {values: [1010]}",
        "battery.charge: {values: [0.6]}",
        "tether.length: {values: [20]}",
        "navigation.usbl.noise: {values: [0.3]}",
        "target_altitude: {values: [2]}",
        "swath_width: {values: [3]}",
    ],
)
def test_a_run_flies_the_exported_plan_and_its_command_and_folder_repeat_it(vary, monkeypatch):
    Path("neap.csv").write_text("time,height_m\n2027-03-04 05:00,2\n2027-03-04 12:00,3\n")
    bundle, folder = unpacked(SEVERAL, f"replan: false\nruns: 1\nvary: {{{vary}}}")
    exported, (row,) = Scenario.load("site.yaml"), rows_of(bundle, folder)
    assert len(exported.job.dives) > 1
    monkeypatch.chdir(folder)
    repeated = Scenario.load("mission.yaml", shlex.split(row["repeat"])[4::2])
    saved = start_run(Path("run"), "site", repeated)
    assert str(Path.cwd()) not in (saved / "mission.yaml").read_text()
    for scenario in (repeated, Scenario.load(saved / "mission.yaml")):
        assert np.array_equal(scenario.job.plan.points, exported.job.plan.points)
        assert [d.start for d in scenario.job.dives] == [d.start for d in exported.job.dives]
        assert scenario.tuning.cruise_speed == exported.tuning.cruise_speed
        assert scenario.margins.standoff == exported.margins.standoff
        summary = fly(scenario).summary
        assert (summary.outcome, summary.energy_wh) == (row["outcome"], float(row["energy_wh"]))
        assert summary.warnings == json.loads(row["warnings"])


def test_a_process_plans_once_and_again_if_a_file_is_edited(monkeypatch):
    bundle, folder = unpacked(BEACH, "replan: false\nvary: {current.speed: {uniform: [0, 0.1]}}")
    built, build = [], setup.build_job
    monkeypatch.setattr(setup, "build_job", lambda *stages: built.append(1) or build(*stages))
    for index in range(3):
        Scenario(bundle.mission(bundle.campaign.run(index), folder)).flyable()
    assert len(built) == 1
    (folder / "tide-tide.csv").write_text(TIDE.replace(",4", ",3"))
    Scenario(bundle.mission(bundle.campaign.run(0), folder)).flyable()
    assert len(built) == 2


def test_a_plan_for_high_water_is_checked_and_judged_on_the_tide_of_the_run():
    high, half, low = rows_of(*unpacked(BEACH, TIDES, "replan=false"))
    assert (high["cause"], half["cause"], low["outcome"]) == ("", "grounded", "no_plan")
    assert "too shallow" in half["warnings"]
    assert "too shallow" not in high["warnings"]


def test_ground_that_the_plan_left_out_is_still_missed_on_a_higher_tide():
    vary = f"runs: 1\nset: {{tide.start: {HALF}}}\nvary: {{tide.start: {{values: [{HIGH}]}}}}"
    assert causes_of(BEACH, vary) == [""]
    assert causes_of(BEACH, vary, "replan=false") == ["bed"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("vary: {lane_spacing: {values: [3]}}", "vary.lane_spacing: only the planner reads it"),
        ("vary: {area.open_water: {values: [true]}}", "vary.area.open_water: only the planner"),
        ("vary: {tether.anchor.0: {values: [1]}}", "vary.tether.anchor.0: only the planner"),
        ("vary: {tether: {values: [{length: 90, anchor: [5, 5, 0]}]}}", "another tether.anchor"),
        ("set: {sonar.type: multibeam}\nvary: {swath_width: {values: [3]}}", "only the planner"),
        ("vary: {curent.speed: {values: [0]}}", "did you mean 'current'"),
        (f"set: {{tide.start: {LOW}}}", "needs a plan for the mission before anything is varied"),
    ],
)
def test_what_one_plan_cannot_honour_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        load_bundle(study(BEACH, f"replan: false\n{keys}"))


def test_the_folder_of_one_plan_is_not_silently_kept_to_it_when_asked_to_replan():
    bundle, folder = unpacked(BEACH, TIDES, "replan=false")
    again = load_bundle(folder / "campaign.yaml")
    assert again.campaign.runs == bundle.campaign.runs
    with pytest.raises(InputError, match="planned_for keeps its plan"):
        load_bundle(folder / "campaign.yaml", ["replan=true"])
    assert load_bundle(folder / "campaign.yaml", ["replan=true", "planned_for=null"])


@pytest.mark.parametrize(
    ("then", "message"),
    [
        ("{lane_spacing: 3}", "lane_spacing is part of the plan"),
        ("{current.sped: 0}", "current.sped: unknown key"),
        ("{cruise_speed.x: 0}", "cruise_speed.x: there is no 'x'"),
        ("{vehicle: box15}", "vehicle: .*did you mean 'box150'"),
    ],
)
def test_a_bad_planned_for_is_refused_by_key(then, message):
    with pytest.raises(InputError, match=f"planned_for: {message}"):
        Scenario.load("basic", [f"planned_for={then}"])


def test_planned_for_takes_dotted_keys_and_null():
    day = ["vehicle=three_thruster", "cruise_speed=null", "current.speed=0.5"]
    calm, own = (Scenario.load("basic", keys).tuning.cruise_speed for keys in (day[:2], day))
    kept = Scenario(Mission.load("basic", [*day, "planned_for={current: null}"]))
    dotted = Scenario(Mission.load("basic", [*day, "planned_for={current.velocity: [0, 0, 0]}"]))
    assert kept.tuning.cruise_speed == dotted.tuning.cruise_speed == calm > own


@pytest.mark.slow
def test_a_start_with_no_plan_is_a_no_go_that_names_a_key(capsys):
    path = study(BEACH, "vary: {tide.start: {sweep: {step: 2 h}}}")
    summary = summary_of(path, "launch=[3, 5]")
    assert [(each["go"], each["cause"]) for each in summary["windows"]] == [
        (True, "grounded"),
        (False, "grounded"),
        (False, "seabed"),
    ]
    assert summary["runs_with_no_plan"] == 1
    printed = capsys.readouterr().out
    assert "No route from this start keeps clear of the shoals" in printed
    assert "No dive is possible in 1 of the runs, such as run 2: seabed" in printed
    assert "could not be flown" not in printed


@pytest.mark.slow
def test_a_campaign_in_which_no_run_has_a_plan_is_still_reported():
    path = study(BEACH, f"vary: {{tide.start: {{sweep: {{from: {LOW}, step: 1 h}}}}}}")
    assert summary_of(path)["causes"] == {"seabed": 2}
    assert 'alt="windows over the tide"' in Path("flown/report.html").read_text()


def test_a_battery_too_small_is_a_cause_and_a_bad_chart_is_refused():
    vary = "set: {boat: false, launch: [3, 3]}\nvary: {battery.capacity_wh: {values: [0.3]}}"
    (row,) = rows_of(*unpacked(SEVERAL, vary, "runs=1"))
    assert (row["outcome"], row["message"].partition(":")[0]) == ("no_plan", row["cause"])
    assert "battery" in row["message"]
    Path("chart.asc").write_text("not a chart")
    with pytest.raises(InputError, match=r"seabed\.file"):
        load_bundle(study(BEACH, "set: {seabed: {file: chart.asc}}"))


@pytest.mark.slow
@pytest.mark.parametrize("replan", [True, False])
def test_a_sweep_of_several_dives_ends_when_the_last_dive_still_fits(replan):
    sweep = f"vary: {{tide.start: {{sweep: {{from: {LOW}, step: 15 min}}}}}}"
    summary = summary_of(study(SEVERAL, sweep), f"replan={replan}")
    rows = list(table.read_rows(Path("flown/runs.csv")))
    assert summary["chance"]["passes"] == len(rows)
    assert summary["figures"]["dive_count"]["least"] > 1
    spare = 90 * 60 - 900 * (len(rows) - 1) - float(rows[-1]["end_s"])
    assert 0 < spare < 900
    assert float(rows[-1]["end_s"]) > float(rows[-1]["duration_s"]) + 500


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "late"), [("seed=0", ""), ("cruise_speed=0.51", "tilt"), ("replan=false", "tilt")]
)
def test_a_rising_stream_slows_the_default_speed_and_capsizes_a_fixed_one(change, late):
    mission = """
vehicle: three_thruster
area_width: 24
area_height: 8
tide:
  zone: UTC
  rows:
    - [2027-03-04 06:00, 1, 0, 270]
    - [2027-03-04 06:40, 1, 0, 270]
    - [2027-03-04 07:00, 1, 0.35, 270]
    - [2027-03-04 07:55, 1, 0.5, 270]
"""
    causes = causes_of(mission, "vary: {tide.start: {sweep: {step: 30 min}}}", change)
    assert [cause[:4] for cause in causes] == ["", "", late, late]


@pytest.mark.slow
@pytest.mark.parametrize("replan", [True, False])
def test_a_tether_too_short_for_the_way_round_a_pier_fails_and_is_named(replan):
    mission = """
vehicle: bluerov2_heavy
area: {boundary: [[0, 0], [9, 0], [9, 24], [11, 24], [11, 0], [20, 0], [20, 32], [0, 32]]}
swath_width: 4
launch: [6, 2]
tether: {length: 38}
"""
    keys = f"runs: 2\nreplan: {replan}\nvary: {{current.speed: {{uniform: [0, 0.04]}}}}"
    for row in rows_of(*unpacked(mission, keys)):
        assert row["cause"] == "tether"
        assert float(row["left_out_tether_m2"]) > 50


@pytest.mark.slow
@pytest.mark.parametrize("replan", [True, False])
def test_no_start_is_go_that_skims_a_shoal_or_hides_its_altitude(replan):
    starts = f"vary: {{tide.start: {{values: [{HIGH}, {LOW}]}}}}"
    changes = "target_altitude=2", "seabed.depth=-1.2", f"replan={replan}"
    high, low = rows_of(*unpacked(BEACH, starts, *changes))
    assert high["cause"] == ""
    assert "bed" in low["cause"] or low["cause"] == "grounded"
    assert float(low["depth_error_peak_m"]) > 0.8
