import os
import subprocess
import sys

from rov_common.nodes.process import is_running

HANG = """
import ctypes, time
from rov_common.nodes.deadline import exiting_after
with exiting_after(1, 3):
    pass
time.sleep(0.2)
with exiting_after(1, 7):
    ctypes.PyDLL(None).sleep(60)  # holding the interpreter
"""


def test_only_a_block_that_hangs_ends_the_process_and_with_its_own_status():
    assert subprocess.run([sys.executable, "-c", HANG], timeout=50).returncode == 7


def test_a_launcher_that_was_killed_is_not_running_even_before_it_is_waited_for():
    with subprocess.Popen(["sleep", "60"]) as launcher:
        assert is_running(launcher.pid)
        launcher.kill()
        os.waitid(os.P_PID, launcher.pid, os.WEXITED | os.WNOWAIT)
        assert not is_running(launcher.pid)
    assert not is_running(launcher.pid)
