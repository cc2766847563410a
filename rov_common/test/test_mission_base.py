import pytest

from rov_common import InputError
from rov_common.mission import MissionBase


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("lane_spaceing=3", "lane_spaceing: unknown key; did you mean 'lane_spacing'"),
        ("depth=-3", "did you mean 'target_depth'"),
        ("vehicle=box", "vehicle: .* did you mean 'box150'"),
        ("seed=!!int abc", "invalid literal"),
        ("vehicle=~$hull.yaml", "no such file"),
        ("cruise_speed", "expected KEY=VALUE"),
        ("cruise_speed.top=1", "there is no 'top'"),
        pytest.param("a." * 64 + "a=1", "64 levels", id="nesting"),
    ],
)
def test_bad_input_names_key_and_cause(override, message):
    with pytest.raises(InputError, match=message):
        MissionBase.load("basic", [override])
