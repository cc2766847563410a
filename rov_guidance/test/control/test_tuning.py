import pytest

from rov_common import InputError
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup


@pytest.mark.parametrize(
    ("vehicle", "change", "message"),
    [
        ("described", "volume=0.04", "260 N buoyant, .* fail to dive"),
        ("described", "mass=130", "281 N heavy, .* would sink"),
        ("bluerov2", "centre_of_buoyancy=[0,0,0]", "would capsize: .* cannot drive pitch"),
        ("three_thruster", "centre_of_buoyancy=[0,0.05,0.05]", "hang 45° off level: .* roll"),
        ("described", "centre_of_buoyancy=[0.2,0,0.03]", "would capsize: .* with 27 N m"),
        ("described", "centre_of_buoyancy=[0,0,-0.03]", "would capsize: .*roll_kp .* needs 6.02"),
        ("described", "centre_of_buoyancy=[0,0,-0.6]", "would capsize: .* give only"),
    ],
)
def test_a_vehicle_that_cannot_work_is_refused(vehicle, change, message):
    overrides = [f"vehicle={vehicle}", "cruise_speed=", f"vehicle.{change}"]
    with pytest.raises(InputError, match=message):
        Setup(SurveySettings.load("basic", overrides)).derived_keys()
