import numpy as np
import pytest
from numpy.testing import assert_allclose

from rov_common import InputError, load_vehicle
from rov_common.mission import MissionBase
from rov_common.vehicle.hull import hull_of
from rov_common.vehicle.open_frame import OpenFrame


def described(*changes, water=1000):
    overrides = ["vehicle=described", *(f"vehicle.{each}" for each in changes)]
    return MissionBase.load("basic", [*overrides, f"water_density={water}"]).vehicle


def steady_drag(vehicle, speed):
    water = vehicle.hydrodynamics
    return np.multiply(water.linear_damping, speed) + np.multiply(water.quadratic_damping, speed**2)


@pytest.mark.parametrize(("length", "published"), [(1, 0.68), (2, 0.36), (3, 0.24), (5, 0.15)])
def test_a_solid_prism_has_the_added_mass_of_dnvs_own_table(length, published):
    added = OpenFrame((length, 1, 1), length, 1000).added_mass()[0]
    assert added == pytest.approx(published * 1000 * length, rel=0.06)


def test_a_long_plate_tends_to_the_two_dimensional_theory():
    added = OpenFrame((2000, 2, 1e-6), 4e-3, 1000).added_mass()
    assert_allclose(added[2:4], np.pi * 1000 * 2000 * np.array([1, 1 / 8]), rtol=0.01)


def test_the_estimate_obeys_similarity_and_has_no_favourite_axis():
    small, large = OpenFrame((1, 2, 3), 1, 1000), OpenFrame((4, 6, 2), 8, 1000)
    order = [1, 2, 0, 4, 5, 3]
    added, drag = np.array(small.added_mass()), np.array(small.quadratic_damping())
    assert_allclose(large.added_mass(), added[order] * np.repeat([8, 32], 3))
    assert_allclose(large.quadratic_damping(), drag[order] * np.repeat([4, 32], 3))


def test_the_error_against_the_bluerov2_heavy_is_as_documented():
    guess, known = described(), load_vehicle("bluerov2_heavy")
    masses = [np.hstack(hull_of(vehicle, 1000)[:2]) for vehicle in (guess, known)]
    assert_allclose(masses[0] / masses[1] - 1, [0.16, 0, -0.19, 0.50, 0.35, 0.23], atol=0.006)
    speeds = np.repeat([0.5, 1.0], 3)
    error = steady_drag(guess, speeds) / steady_drag(known, speeds) - 1
    assert_allclose(error, [0, -0.46, -0.17, 0.03, -0.38, -0.23], atol=0.006)


@pytest.mark.parametrize("water", [1000, 1025])
def test_it_is_slightly_buoyant_in_the_missions_water(water):
    assert described(water=water).volume * water == pytest.approx(1.01 * 13.5, rel=1e-5)


def test_a_vehicle_trimmed_in_a_pool_keeps_its_volume_at_sea():
    assert described("water_density=1000", water=1025).volume == described().volume


def test_what_is_given_wins_and_only_the_rest_is_labelled():
    vehicle = described("volume=0.014", "hydrodynamics.quadratic_damping=[1,2,3,4,5,6]")
    assert vehicle.volume == 0.014
    assert_allclose(steady_drag(vehicle, 1), [1, 2, 3, 4, 5, 6])
    added = ["inertia", "centre_of_buoyancy", "hydrodynamics.added_mass"]
    assert vehicle.estimated == ["thrusters.position", *added]
    assert load_vehicle("bluerov2_heavy").estimated == ["centre_of_buoyancy", "thrusters.position"]


def test_frd_gives_the_same_estimates():
    keys = ("inertia", "volume", "centre_of_buoyancy", "hydrodynamics")
    overrides = ["vehicle=bluerov2_heavy", *(f"vehicle.{key}=" for key in keys)]
    overrides += ["vehicle.name=described", "vehicle.estimated=[thrusters.position]"]
    marine = MissionBase.load("basic", overrides).vehicle
    assert marine.model_dump() == described().model_dump()


@pytest.mark.parametrize("given", [(), ("hydrodynamics.linear_damping=[30,0,0,0,0,0]",)])
def test_top_speed_is_where_drag_takes_all_the_thrust(given):
    # All four level thrusters at 45°, two of them in reverse.
    vehicle = described("top_speed=1.4", *given)
    lower, upper = vehicle.rated_limits
    assert steady_drag(vehicle, 1.4)[0] == pytest.approx(2**0.5 * (upper[0] - lower[0]), rel=1e-3)
    assert vehicle.hydrodynamics.added_mass == described().hydrodynamics.added_mass


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["size=[18,23,15]"], r"vehicle\.size: .* is it in metres"),
        (["top_speed=1", "hydrodynamics.model=ellipsoid"], "top_speed: cannot calibrate"),
        (["top_speed=2", "hydrodynamics.quadratic_damping=[141,1,1,1,1,1]"], "takes 564 N at 2"),
        (["estimated=[hydrodynamics.surg]"], "did you mean 'hydrodynamics.surge'"),
        (["mesh=hull.stl"], r"vehicle\.mesh\.file: .*hull\.stl: No such file"),
        (["mesh=hull.step"], r"should end in one of \.stl"),
    ],
)
def test_a_bad_description_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        described(*changes)
