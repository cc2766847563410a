"""`rov thrusters` and `rov allocate`."""

import json
from pathlib import Path

import pytest

from rov_common.io.files import examples
from rov_sim.cli.thrusters_command import thrusters


def test_rov_thrusters_prints_and_writes_its_report(rov):
    done = rov("thrusters", "bluerov2", "--out", "out")
    assert done.returncode == 0
    assert "B has rank 5" in done.stdout
    assert "no weight: pitch" in done.stdout
    assert "estimates" in done.stdout
    files = {path.name for path in Path("out").iterdir()}
    assert files == {"thrusters.json", "report.html", "layout.png", "envelope.png"}
    assert json.loads(Path("out/thrusters.json").read_text())["undriven_axes"] == ["pitch"]


def test_rov_thrusters_fails_a_faulty_vehicle_and_keeps_its_names_as_text(rov):
    text = examples("vehicles")["three_thruster"].read_text()
    Path("mine.yaml").write_text(
        text.replace("name: left,", "name: <b>, as_built: {reversed: yes},")
    )
    done = rov("thrusters", "mine.yaml", "--out", "out")
    assert done.returncode == 1
    assert "Thruster <b> is reversed" in done.stdout
    assert "<b>" not in Path("out/report.html").read_text()


def test_rov_allocate(rov):
    wrench = ["--wrench", "200", "0", "-10", "0", "0", "-2.6"]
    answer = json.loads(rov("allocate", "three_thruster", *wrench, "--json").stdout)
    assert answer["thrust"] == pytest.approx([51.44, 31.44, -10], abs=0.01)
    assert answer["command"]["pwm"][0] == 1900
    assert "allocated" in rov("allocate", "box150", *wrench, "--method", "pinv").stdout
    assert rov("allocate", "box150", *wrench, "--method", "best").returncode == 2


def test_rov_thrusters_labels_each_estimate_and_fails_a_vehicle_that_cannot_dive(capsys):
    Path("mine.yaml").write_text(examples("vehicles")["described"].read_text() + "volume: 0.04\n")
    assert not thrusters("mine.yaml", Path("out"))
    for text in (capsys.readouterr().out, Path("out/report.html").read_text()):
        assert "estimates: thrusters.position, inertia, centre_of_buoyancy, hydrodynamics" in text
        assert "would fail to dive" in text
        assert text.count("~") == 1 + 18
