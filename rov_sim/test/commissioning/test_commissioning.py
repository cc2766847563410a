import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from live_graph import PATIENCE, executable
from scipy.spatial.transform import Rotation

from rov_common import load_vehicle
from rov_common.io.files import examples
from rov_common.mission import MissionBase
from rov_sim.commissioning.checks import commission

SHIPPED = sorted(examples("vehicles"))


def checked(name, *changes):
    overrides = [f"vehicle={name}", *(f"vehicle.thrusters.{change}" for change in changes)]
    return commission(MissionBase.load("basic", overrides).vehicle)


def found(report):
    return [(fault.kind, *fault.thrusters) for fault in report.faults]


def failed(report):
    return [pulse for pulse in report.pulses if pulse.passed is False]


def rov(*arguments):
    command = [executable("rov_sim", "rov"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_sound_vehicle_passes_all_four_checks(name):
    report = checked(name)
    ran = [pulse for pulse in report.pulses if pulse.passed]
    assert report.passed
    assert {pulse.check for pulse in ran} == {"single axis", "differential", "vertical", "coupling"}
    assert max(pulse.error_percent for pulse in ran) < 0.5
    assert next(pulse for pulse in ran if pulse.axes == "yaw").twist[5] > 0


@pytest.mark.parametrize("name", SHIPPED)
def test_any_reversed_swapped_or_misaligned_thruster_is_caught_and_named(name):
    vehicle = load_vehicle(name)
    names, to_file = vehicle.thruster_names, (1, -1, -1) if name == "bluerov2_heavy" else 1
    for i, own in enumerate(names):
        other, direction = names[i - 1], vehicle.thruster_directions[i]
        axis = np.cross(direction, (0.3, 0.5, 0.8))
        tilt = Rotation.from_rotvec(10 * axis / np.linalg.norm(axis), degrees=True)
        faults = {
            "reversed=true": ("reversed", own),
            f"swapped_with={other}": ("swapped", *sorted([own, other], key=names.index)),
            f"direction={(tilt.apply(direction) * to_file).tolist()}": ("misaligned", own),
        }
        for change, fault in faults.items():
            report = checked(name, f"{i}.as_built.{change}")
            assert found(report) == [fault]
            assert failed(report)
            assert all(own in pulse.cause for pulse in failed(report))
        assert "by 10°" in report.faults[0].message


def test_several_faults_at_once_are_told_apart():
    report = checked(
        "box150",
        "0.as_built={swapped_with: rear_left, reversed: true}",
        "3.as_built={swapped_with: front_right, direction: [-1, -1, 0.3]}",
        "5.as_built.position=[0.12, 0.1415, 0]",
    )
    assert sorted(found(report)) == [
        ("misaligned", "rear_left"),
        ("misplaced", "lift_front_left"),
        ("reversed", "front_right"),
        ("swapped", "front_right", "rear_left"),
    ]


def test_low_thrusters_on_a_frame_with_no_pitch_are_blamed_on_the_layout():
    report = checked("three_thruster", "0.position.2=-0.08", "1.position.2=-0.08")
    assert not report.faults
    assert [pulse.check for pulse in failed(report)] == ["single axis", "coupling"]
    assert "layout gives pitch" in failed(report)[0].cause


def test_rov_thrusters_prints_and_writes_its_report():
    done = rov("thrusters", "bluerov2", "--out", "out")
    assert done.returncode == 0
    assert "B has rank 5" in done.stdout
    assert "no weight: pitch" in done.stdout
    assert "estimates" in done.stdout
    files = {path.name for path in Path("out").iterdir()}
    assert files == {"thrusters.json", "report.html", "layout.png", "envelope.png"}
    assert json.loads(Path("out/thrusters.json").read_text())["undriven_axes"] == ["pitch"]


def test_rov_thrusters_fails_a_faulty_vehicle_and_keeps_its_names_as_text():
    text = examples("vehicles")["three_thruster"].read_text()
    Path("mine.yaml").write_text(
        text.replace("name: left,", "name: <b>, as_built: {reversed: yes},")
    )
    done = rov("thrusters", "mine.yaml", "--out", "out")
    assert done.returncode == 1
    assert "Thruster <b> is reversed" in done.stdout
    assert "<b>" not in Path("out/report.html").read_text()


def test_rov_allocate():
    wrench = ["--wrench", "200", "0", "-10", "0", "0", "-2.6"]
    answer = json.loads(rov("allocate", "three_thruster", *wrench, "--json").stdout)
    assert answer["thrust"] == pytest.approx([51.44, 31.44, -10], abs=0.01)
    assert answer["command"]["pwm"][0] == 1900
    assert "allocated" in rov("allocate", "box150", *wrench, "--method", "pinv").stdout
    assert rov("allocate", "box150", *wrench, "--method", "best").returncode == 2
