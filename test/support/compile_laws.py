"""Fill the cache of compiled laws before tests run side by side: `make compile`.

Each half takes one core. A law that is missed here is compiled by the first test that needs it.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

SHORT = "--set area_width=3 --set area_height=1"
SURVEY = f"survey {SHORT} --set navigation={{}} --set sonar.type=multibeam"
HALVES = [[SURVEY, "plan harbour"], [f"{SURVEY} --ros", "gear report planetary --no-largest-load"]]


def run(commands: list[str]) -> None:
    """The status is not judged: the tests will say more about whatever fails here."""
    for command in commands:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [sys.executable, "-m", "rov_sim", *command.split()],
                cwd=folder,
                env={**os.environ, "ROS_DOMAIN_ID": "19", "ROS_LOG_DIR": folder},
                stdout=subprocess.DEVNULL,
                timeout=900,
            )


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        list(pool.map(run, HALVES))
