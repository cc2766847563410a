import pytest

from rov_allocation.settings import AllocationSettings
from rov_common import InputError


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match=r"allocator\.method: should be 'qp' or 'pinv'"):
        AllocationSettings.load("basic", ["allocator.method=lp"])
