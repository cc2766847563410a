"""What users stored with a released version opens whole."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from rov_common import InputError, load_vehicle
from rov_gear_report.report import make_report
from rov_gear_report.settings import GearSchema
from rov_sim.campaign import bundle
from rov_sim.cli.app import app
from rov_sim.direct import fly
from rov_sim.mission import Mission

RELEASES = sorted(path for path in Path(__file__).with_name("stored").iterdir() if path.is_dir())


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(request.param, tmp_path / "moved here")


def rov(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return done.exit_code, done.stdout


def summary_of(folder):
    return json.loads((Path(folder) / "summary.json").read_text())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_kept(written, loaded):
    """Every stored value is still there; a later version may add keys."""
    if isinstance(written, dict):
        for key, value in written.items():
            assert_kept(value, Path(loaded[key]).name if key == "file" else loaded[key])
    elif isinstance(written, list):
        for pair in zip(written, loaded, strict=True):
            assert_kept(*pair)
    else:
        assert loaded == written


def test_a_run_folder_flies_again_and_its_track_is_scored(stored):
    run = stored / "run"
    result, then = fly(Mission.load(run / "mission.yaml")), summary_of(run)
    written = yaml.safe_load((run / "mission.yaml").read_text())
    assert_kept(written, yaml.safe_load(result.mission.to_yaml()))
    assert result.summary.passed
    assert result.summary.area_m2 == pytest.approx(then["area_m2"])
    assert result.summary.coverage == pytest.approx(then["coverage"], abs=0.03)
    for key in ("duration_s", "energy_wh", "battery_left"):  # the route may improve
        assert getattr(result.summary, key) == pytest.approx(then[key], rel=0.3)

    assert rov("coverage", run / "mission.yaml", run / "track.csv", "--out", "scored")[0] == 0
    assert summary_of("scored")["coverage"] == pytest.approx(then["coverage"], abs=0.02)


def test_a_finished_campaign_prints_its_findings(stored):
    folder = stored / "finished_campaign"
    before, (status, printed) = contents(folder), rov("campaign", folder)
    assert status == 0
    assert "10 of 12 runs" in printed
    assert "cross_track_rms_m   current.speed (73 %)" in printed
    assert contents(folder) == before


def test_a_stopped_campaign_reports_its_rows_and_goes_on_in_a_new_folder(stored):
    folder = stored / "stopped_campaign"
    with (folder / "runs.csv").open("ab") as table:
        table.write(b"7,0.31")  # as a kill leaves it
    before, (status, printed) = contents(folder), rov("campaign", folder)
    assert status == 1
    assert "7 of 7 runs" in printed
    assert "Stopped after 7 of 30 runs" in printed

    offer = shlex.split(printed.partition("in a new folder: rov ")[2].splitlines()[0])
    assert rov(*offer, "--workers", 1, "--set", "timeout_seconds=2")[0] == 0
    (new,) = Path("runs").iterdir()
    assert summary_of(new)["chance"]["runs"] == 30
    draws = [
        [line.split(",")[:4] for line in (each / "runs.csv").read_text().splitlines()[:8]]
        for each in (folder, new)
    ]
    assert draws[0] == draws[1]
    assert contents(folder) == before


def test_a_campaign_whose_copies_were_edited_is_refused(stored):
    with (stored / "finished_campaign" / "campaign.yaml").open("a") as file:
        file.write("# edited\n")
    with pytest.raises(InputError, match="its files have changed"):
        rov("campaign", stored / "finished_campaign")


def test_a_campaign_of_this_version_outlives_an_edit_of_the_source(tmp_path, monkeypatch):
    short = ["--set", "runs=2", "--set", "timeout_seconds=1", "--workers", 1]
    assert rov("campaign", "currents", *short, "--out", tmp_path)[0] == 0
    monkeypatch.setattr("rov_sim.cli.campaign_command.program_digest", lambda: "edited")
    before, (status, printed) = contents(tmp_path), rov("campaign", tmp_path)
    assert (status, "0 of 2 runs" in printed, contents(tmp_path)) == (0, True, before)
    assert json.loads(before["manifest.json"])["program"] == bundle.program_digest()


def test_a_gear_train_gives_its_report(stored):
    report = make_report(GearSchema.load(stored / "gear_train" / "schema.json"))
    assert report.verdict == "ok"
    assert report.rows["tau_in"].mean() == pytest.approx(-1 / 20, rel=0.01)
    assert report["largest_load"] == pytest.approx(78.61, rel=0.02)


def test_a_fitted_vehicle_keeps_its_figures_and_flies(stored):
    file = stored / "fitted_vehicle" / "vehicle.yaml"
    assert_kept(yaml.safe_load(file.read_text()), load_vehicle(file).model_dump(mode="json"))
    assert fly(Mission.load("basic", [f"vehicle={file}", "area_width=6"])).summary.passed
