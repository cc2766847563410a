import os

import pytest

from rov_common.nodes.loopback import avoid_shared_memory

TRANSPORTS = "FASTDDS_BUILTIN_TRANSPORTS"


@pytest.mark.parametrize(("given", "used"), [({}, "UDPv4"), ({TRANSPORTS: "UDPv6"}, "UDPv6")])
def test_on_a_network_the_transport_is_udp_unless_the_user_chose(monkeypatch, given, used):
    monkeypatch.setattr(os, "environ", {"ROV_NETWORK": "1", **given})
    avoid_shared_memory()
    assert os.environ[TRANSPORTS] == used
