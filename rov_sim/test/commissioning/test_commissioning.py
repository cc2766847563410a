import numpy as np
import pytest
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


@pytest.mark.parametrize("name", SHIPPED)
def test_a_sound_vehicle_passes_all_four_checks(name):
    report = checked(name)
    ran = [pulse for pulse in report.pulses if pulse.passed]
    assert report.passed
    assert {pulse.check for pulse in ran} == {"single axis", "differential", "vertical", "coupling"}
    assert max(pulse.error_percent for pulse in ran) < 0.5
    assert next(pulse for pulse in ran if pulse.axes == "yaw").twist[5] > 0


@pytest.mark.slow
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
