import os
from pathlib import Path

import pytest

from rov_common.nodes.loopback import stay_on_loopback


@pytest.mark.parametrize("given", [{}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}])
def test_only_rov_network_opens_the_nodes_to_the_network(monkeypatch, given):
    monkeypatch.setattr(os, "environ", dict(given))
    stay_on_loopback()
    assert Path(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]).name == "loopback.xml"
    monkeypatch.setattr(os, "environ", {**given, "ROV_NETWORK": "1"})
    stay_on_loopback()
    assert os.environ == {**given, "ROV_NETWORK": "1"}
