import pytest

from rov_common import InputError
from rov_guidance.formats.json_files import parse_json


def test_a_key_given_twice_in_an_outline_is_refused():
    with pytest.raises(InputError, match="coordinates: given twice"):
        parse_json(b'{"type": "Polygon", "coordinates": [], "coordinates": []}')
