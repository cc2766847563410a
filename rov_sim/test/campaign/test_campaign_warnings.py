"""The warnings of a campaign's runs, and its passes that needed infill."""

import json
import tracemalloc
from pathlib import Path

from rov_sim.campaign.analysis.run_warnings import RunWarnings
from rov_sim.campaign.analysis.sample import sample_of
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.table import read_rows
from rov_sim.cli.campaign_command import campaign


def row(index, *warnings, cause=""):
    return {"index": str(index), "cause": cause, "warnings": json.dumps(warnings)}


def test_warnings_that_differ_only_in_their_figures_are_one_kind():
    found = RunWarnings()
    found.add(row(0, "Shoal of 980 m² at -3.5 m, for box150 at 2 m/s.", cause="grounded"))
    found.add(row(1))
    found.add({"index": "2", "cause": "failed", "warnings": ""})
    found.add(row(3, "Lost.", "Shoal of 1,200 m² at -12.0 m, for box150 at 2 m/s."))
    found.add(row(4, "Lost.", "Lost.", "Shoal of 99 m² at 1e-05 m, for box150 at 2 m/s."))
    found.add({"index": "5", "cause": ""})
    shoal, lost = found.kinds
    assert shoal.message == "Shoal of 99 to 1,200 m² at -12.0 to 1e-05 m, for box150 at 2 m/s."
    assert shoal.example["index"] == "3"
    assert found.warned(lost).nonzero()[0].tolist() == [3, 4]
    assert found.warned().nonzero()[0].tolist() == [0, 3, 4]
    assert found.count([0, 1, 2]) == {1: 1}
    assert found.count([0, 3, 4]) == {1: 3, 2: 2}


def test_memory_stays_flat_even_if_no_two_warnings_are_alike():
    found, runs = RunWarnings(), 5000
    tracemalloc.start()
    for index in range(runs):
        found.add(row(index, f"Tilted by {index}°.", f"Thruster t{index} is weak."))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 100_000 + 10 * runs
    assert "other kinds" in found.kinds[-1].message
    assert sum(found.count(list(range(runs))).values()) == 2 * runs


def test_a_pass_needed_infill_if_it_fell_short_of_its_own_requirement_before():
    runs = [("", 0.9, 0.95), ("", 0.9, 0.9), ("timeout", 0.9, 0.95), ("", 0.5, None), ("", "", 1)]
    rows = [
        {
            "cause": cause,
            "coverage_before_infill": str(before),
            "requirements": json.dumps(
                [{"name": "clearance", "required": 2}]
                + ([{"name": "coverage", "required": required}] if required else [])
            ),
        }
        for cause, before, required in runs
    ]
    sample = sample_of(Campaign.parse({"runs": 5}, "test"), rows)
    assert sample.needed_infill.tolist() == [True, False, False, False, False]


def test_every_verdict_comes_with_the_warnings_and_the_infill(capsys):
    Path("study.yaml").write_text("""
set:
  area_width: 8
  area_height: 16
  lane_spacing: 16
  tide: {zone: UTC, rows: [[2027-06-01 08:00, 1, 0, 0], [2027-06-01 09:30, 1, 0, 0]]}
vary:
  tide.start: {sweep: {step: 1 h}}
  requirements.coverage: {values: [0.1, 0.95]}
""")
    assert campaign("study.yaml", [], Path("out"), 1, None)
    (gaps,) = {
        text
        for each in read_rows(Path("out/runs.csv"))
        for text in json.loads(each["warnings"])
        if "strips" in text
    }
    summary = json.loads(Path("out/summary.json").read_text())
    (kind,) = [each for each in summary["warnings"] if each["message"] == gaps]
    assert (kind["runs"], kind["passes"], kind["example_run"]) == (4, 4, 0)
    assert (summary["passes_with_warnings"], summary["passes_needing_infill"]) == (4, 2)
    (window,) = summary["windows"]
    assert (window["go"], window["passes_needing_infill"]) == (True, 2)
    assert {"number": kind["number"], "runs": 4} in window["warnings"]
    for shown in (capsys.readouterr().out, Path("out/report.html").read_text()):
        assert gaps in shown
        assert "2 of the 4 passes needed infill" in shown
        assert f"[{kind['number']}] in 4" in shown
        assert "go, warned" in shown
