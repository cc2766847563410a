import os
from pathlib import Path

import pytest

from rov_common.nodes.loopback import avoid_shared_memory, stay_on_loopback
from rov_common.roles import SHARED_MEMORY_VARIABLE

TRANSPORTS = "FASTDDS_BUILTIN_TRANSPORTS"


@pytest.mark.parametrize(("given", "used"), [({}, "UDPv4"), ({TRANSPORTS: "UDPv6"}, "UDPv6")])
def test_on_a_network_the_transport_is_udp_unless_the_user_chose(monkeypatch, given, used):
    monkeypatch.setattr(os, "environ", {"ROV_NETWORK": "1", **given})
    avoid_shared_memory()
    assert os.environ[TRANSPORTS] == used


@pytest.mark.parametrize("given", [{}, {SHARED_MEMORY_VARIABLE: "1"}])
def test_on_loopback_there_is_shared_memory_only_if_the_launcher_allows_it(monkeypatch, given):
    monkeypatch.setattr(os, "environ", dict(given))
    stay_on_loopback()
    profile = Path(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]).read_text()
    assert ("<type>SHM</type>" in profile) == bool(given)
