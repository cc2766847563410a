import numpy as np
import pytest
from numpy.testing import assert_allclose

from rov_common import InputError, Vehicle, load_vehicle
from rov_common.mission import MissionBase
from rov_common.vehicle.axes import Envelope


def changed(*overrides):
    overrides = ["vehicle=bluerov2_heavy", *(f"vehicle.{each}" for each in overrides)]
    return MissionBase.load("basic", overrides).vehicle


def test_frd_is_converted_once_on_loading():
    vehicle = changed("thrusters.0.position=[0.156,0.111,0.085]")
    assert vehicle.frame == "flu"
    assert vehicle.centre_of_buoyancy == (0, 0, 0.02)
    assert vehicle.thrusters[0].position == (0.156, -0.111, -0.085)
    assert Vehicle.parse(vehicle.model_dump(), "dump") == vehicle


def test_a_column_of_b_is_direction_then_moment():
    c = np.sqrt(0.5)
    expected = [c, c, 0, 0.085 * c, -0.085 * c, (0.156 + 0.111) * c]
    vehicle = changed("thrusters.0.position=[0.156,0.111,0.085]")
    assert_allclose(vehicle.thruster_matrix[:, 0], expected)


def test_box150_has_its_stated_limits():
    vehicle = load_vehicle("box150")
    _, limits = Envelope(vehicle.thruster_matrix, *vehicle.thrust_limits).limits()
    assert_allclose([limits[0], limits[1], limits[5]], [1500, 1500, 260], rtol=1e-3)


def test_numbers_read_as_people_type_them():
    vehicle = changed("mass=013", "volume=1e-2", "frame=FRD", "thrusters.0.model=T200")
    assert (vehicle.mass, vehicle.volume) == (13, 0.01)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("mass=-1", r"vehicle\.mass: should be greater than 0"),
        ("mass=yes", r"vehicle\.mass: should be a number"),
        ("mass=13,5", r"vehicle\.mass: should be a number such as 1\.5"),
        ("size=[1,2]", r"vehicle\.size: too few values"),
        ("inertia=[1,1,3]", r"vehicle\.inertia: no moment can exceed"),
        ("frame=ned", r"vehicle\.frame: should be 'flu' or 'frd'"),
        ("format=2", r"vehicle\.format"),
        ("thrusters.2.direction=[0,0,0]", r"thrusters\.2\.direction: must not be zero"),
        ("thrusters.2.model=", r"thrusters\.2\.max_forward: required"),
        ("thrusters.1.name=front_right", r"thrusters\.1\.name: 'front_right' is used twice"),
        ("thrusters.0.postion=1", "postion: unknown key; did you mean 'position'"),
        ("thrusters.0.model=t500", "'t500' is neither t200 nor a CSV file"),
        ("thrusters.0.model=none.csv", r"none\.csv: No such file"),
        ("thrusters.0.as_built.swapped_with=rear_lef", "did you mean 'rear_left'"),
        ("supply_voltage=24", "t200 is known from 10 to 20 V"),
        ("estimated=[mas]", "did you mean 'mass'"),
        ("thrusters.8.lag=1", "there is no '8'"),
        ("hydrodynamics.fluidcoef=[1,1,1,1,1]", "belongs to the ellipsoid model"),
    ],
)
def test_a_bad_value_is_named(override, message):
    with pytest.raises(InputError, match=message):
        changed(override)


def test_a_vehicle_path_is_relative_to_its_mission_and_its_faults_name_it(tmp_path):
    (tmp_path / "hull.yaml").write_text("mass: 1")
    (tmp_path / "mission.yaml").write_text("vehicle: hull.yaml")
    with pytest.raises(InputError, match=r"hull\.yaml: size: required"):
        MissionBase.load(tmp_path / "mission.yaml")


def test_a_package_alone_accepts_the_keys_of_others_but_not_a_typo():
    assert MissionBase.load("basic", ["seabed.depth=-9"]).vehicle.name == "box150"
    with pytest.raises(InputError, match="did you mean 'seabed'"):
        MissionBase.load("basic", ["sebed.depth=-9"])
