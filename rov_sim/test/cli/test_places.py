"""A geographic outline, through each command in turn."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from live_graph import read_summary

from rov_sim.direct import fly
from rov_sim.output.run_folder import start_run, write_run
from rov_sim.scenario import Scenario

CORNERS = [(5.0, 52.0), (5.0006, 52.0), (5.0006, 52.0002), (5.0, 52.0002), (5.0, 52.0)]


def rows_of(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


@pytest.fixture
def quay(rov):
    """A mission that `rov init` wrote for a small geographic outline."""
    Path("the quay.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [CORNERS]}))
    assert rov("init", "the quay.geojson").returncode == 0
    return Path("the quay.yaml")


def test_init_never_overwrites_and_plan_predicts_the_survey(rov, quay):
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


def test_a_geographic_run_is_placed_on_the_earth_and_flies_again_from_its_folder(rov, quay):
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


def test_a_simulated_track_scores_as_its_run_did(rov, quay):
    rov("survey", quay, "--set", "requirements.coverage=", "--out", "run")
    assert rov("coverage", "run/mission.yaml", "run/track.csv", "--out", "out").returncode == 0
    assert read_summary("out")["coverage"] == pytest.approx(
        read_summary("run")["coverage"], abs=0.02
    )
