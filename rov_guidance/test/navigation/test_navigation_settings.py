import pytest

from rov_common import InputError
from rov_guidance.settings import SurveySettings


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("navigation.compass.rate=0", "navigation.compass.rate: should be at least"),
        ("navigation.dvl.delay=60", "navigation.dvl.delay"),
        ("navigation.compass.bias=1", "mean 'bias_deg'"),
    ],
)
def test_a_bad_key_is_named(override, message):
    with pytest.raises(InputError, match=message):
        SurveySettings.load("basic", [override])
