import subprocess
import sys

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
