"""The campaign file, and the inputs that it gives each run."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from rov_common import InputError
from rov_common.io.files import examples, parse_yaml
from rov_common.io.output import write_files
from rov_sim.campaign import table
from rov_sim.campaign.loading import load_bundle
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.text import as_line
from rov_sim.campaign.workers import flying
from rov_sim.scenario import Scenario


def parsed(text):
    return Campaign.parse(parse_yaml(text, "test"), "test")


def loaded(text, *overrides):
    Path("study.yaml").write_text(text)
    return load_bundle("study.yaml", overrides)


def test_draws_follow_their_distributions_independently():
    campaign = parsed("vary: {a: {uniform: [[-1, 2, 0], [1, 6, 0]]}, b: {normal: [3, 0.5]}}")
    runs = [campaign.run(index) for index in range(500)]
    a, b = (np.array([run.inputs[key] for run in runs], float) for key in "ab")
    assert stats.kstest(a[:, 0], "uniform", (-1, 2)).pvalue > 0.01
    assert stats.kstest(a[:, 1], "uniform", (2, 4)).pvalue > 0.01
    assert stats.kstest(b, "norm", (3, 0.5)).pvalue > 0.01
    assert not a[:, 2].any()
    assert np.abs(np.corrcoef([a[:, 0], a[:, 1], b]) - np.eye(3)).max() < 0.15
    assert len({run.seed for run in runs}) == 500


def test_a_run_depends_only_on_the_seed_and_its_index():
    run = parsed("{runs: 10, vary: {a: {normal: [0, 1]}}}").run(7)
    wider = parsed("{runs: 99, vary: {b: {normal: [0, 1]}, a: {normal: [0, 1]}}}").run(7)
    reseeded = parsed("{seed: 1, vary: {a: {normal: [0, 1]}}}").run(7)
    assert (wider.inputs["a"], wider.seed) == (run.inputs["a"], run.seed)
    assert reseeded.inputs != run.inputs
    assert reseeded.seed != run.seed


def test_runs_go_evenly_round_the_grid():
    grid = "vary: {a: {sweep: {from: 0.1, to: 0.3, step: 0.1}}, b: {values: [x, y]}}\n"
    assert parsed(grid).runs == 6
    campaign = parsed(grid + "repeats: 2")
    seen = Counter(tuple(campaign.run(index).inputs.values()) for index in range(campaign.runs))
    assert seen == {(a, b): 2 for a in ("0.1", "0.2", "0.3") for b in "xy"}


@pytest.mark.parametrize("step", ["30 min", "1800", "0.5h", "30 Minutes"])
def test_times_are_swept_across_zones(step):
    sweep = f"{{from: 2027-06-01 23:30+01:00, to: 2027-06-01T23:40Z, step: {step}}}"
    assert parsed(f"vary: {{t: {{sweep: {sweep}}}}}").vary["t"].choices == [
        "2027-06-01T23:30+01:00",
        "2027-06-02T00:00+01:00",
        "2027-06-02T00:30+01:00",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run: 5", "run: unknown key; did you mean 'runs'"),
        ("runs: 100001", "runs: should be less than or equal to 100000"),
        ("mission: basik", "mission: .*did you mean 'basic'"),
        ("set: {seed: 3}", "set.seed"),
        ("set: {cruise_speed: -1}", "cruise_speed: should be greater"),
        ("vary: {current.velocty: {values: [1]}}", "current.velocty: unknown key; did you mean"),
        ("vary: {current.velocity: {uniform: [0, 1]}}", "current.velocity: should be a list"),
        ("vary: {cruise_speed.x: {values: [1]}}", "cruise_speed.x: there is no 'x'"),
        ("vary: {vehicle: {values: [box150, box15]}}", "vehicle: .*did you mean 'box150'"),
        ("vary: {area.file: {values: [gone.kml]}}", "vary.area.file: .*gone.kml: No such file"),
        ("vary: {heading: 3}", "vary.heading: should hold keys"),
        ("vary: {heading: {uniform: [0, 1], values: [1]}}", "exactly one of"),
        ("vary: {heading: {uniform: [1, 0]}}", "heading.uniform: should be .low, high"),
        ("vary: {heading: {uniform: [0, nan]}}", "heading.uniform: should be a number"),
        ("vary: {origin: {normal: [[0, 0], [1]]}}", "same length"),
        ("vary: {heading: {normal: [0, -1]}}", "should not be negative"),
        ("vary: {heading: {sweep: {from: 0, to: 1, step: 0}}}", "heading.sweep.step"),
        ("vary: {heading: {sweep: {from: 1, to: 0, step: 2}}}", "sweep.to: is never reached"),
        ("vary: {heading: {sweep: {from: 0, to: 1, step: 1e-6}}}", "limit is 100,000"),
        ("vary: {t: {sweep: {from: 2027-06-01, to: 2027-06-02, step: 1 h}}}", "with its zone"),
        ("{runs: 2, vary: {turn: {values: [a, b, c]}}}", "runs: 2 is fewer than the grid's 3"),
        ("{repeats: 60000, vary: {turn: {values: [a, b]}}}", "needs 120,000 runs"),
    ],
)
def test_a_bad_campaign_is_refused_by_file_key_and_cause(text, message):
    with pytest.raises(InputError, match=f"^study.yaml: .*{message}"):
        loaded(text)


def test_set_changes_the_campaign_or_else_the_mission():
    vary = "vary: {heading: {uniform: [0, 1]}, turn: {values: [round]}}"
    bundle = loaded(vary, "runs=3", "heading=0.25", "vary.cruise_speed={values: [0.5]}")
    mission = bundle.mission(bundle.campaign.run(0), Path())
    assert (bundle.campaign.runs, list(bundle.campaign.vary)) == (3, ["turn", "cruise_speed"])
    assert (mission.heading, mission.cruise_speed) == (0.25, 0.5)


def test_derived_values_are_derived_for_each_run(tmp_path):
    vary = "vary: {vehicle: {values: [box150, bluerov2_heavy]}, cruise_speed: {values: [0.2, 0.4]}}"
    bundle = loaded(f"set: {{vehicle.thrusters.0.lag: 0.3}}\n{vary}")
    for index, name, speed in [(0, "box150", 0.2), (3, "bluerov2_heavy", 0.4)]:
        changes = [f"vehicle={name}", f"cruise_speed={speed}", "vehicle.thrusters.0.lag=0.3"]
        expected = Scenario.load("basic", changes).resolved
        mission = Scenario(bundle.mission(bundle.campaign.run(index), tmp_path)).resolved
        assert mission.controller == expected.controller
        assert mission.timeout_seconds == expected.timeout_seconds
        assert mission.vehicle.thrusters == expected.vehicle.thrusters


@pytest.mark.parametrize("value", ["null", "a: b", "x\ny", "#1", None, ["0.1", {"k": "~"}], ""])
def test_a_value_reads_back_as_it_was_written(value):
    assert parse_yaml(as_line(value), "test") == value


def test_a_run_that_raises_is_a_row_in_which_text_stays_text(tmp_path, monkeypatch):
    def explode(mission):
        raise ZeroDivisionError(f"first line\nsecond, in {tmp_path / 'file'}")

    bundle = loaded("vary: {vehicle.name: {values: ['=1+1']}, target_depth: {values: [-2]}}")
    write_files(tmp_path, bundle.files)
    monkeypatch.setattr(flying, "fly", explode)
    text = table.header(bundle.campaign) + flying.fly_row(bundle, tmp_path, 0)
    (row,) = csv.DictReader(text.decode().splitlines())
    assert (row["vehicle.name"], row["target_depth"]) == ("'=1+1", "-2")
    assert (row["outcome"], row["passed"], row["coverage"]) == ("failed", "false", "")
    assert row["message"] == "ZeroDivisionError: first line second, in file"


@pytest.mark.parametrize("name", sorted(examples("campaigns")))
def test_a_shipped_example_is_valid_and_names_no_outside_path(name):
    files = load_bundle(name).files
    assert not re.search(rb"[ \[]/\w", files["campaign.yaml"] + files["mission.yaml"])
