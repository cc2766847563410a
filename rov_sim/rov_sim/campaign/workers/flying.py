"""One run, as any worker flies it."""

import os
from contextlib import suppress
from pathlib import Path

from rov_common.errors import RovError
from rov_sim.campaign.bundle import Bundle
from rov_sim.campaign.table import failure, results_of, row
from rov_sim.direct import Flight, fly
from rov_sim.mission import Mission


def without_folder(text: str, folder: Path) -> str:
    """A message should not depend on where a worker keeps its files."""
    return text.replace(f"{folder}{os.sep}", "")


def fly_row(bundle: Bundle, folder: Path, index: int) -> bytes:
    """Its line of runs.csv, whatever becomes of it. `folder` holds the bundle's files."""
    try:
        results = results_of(fly(bundle.mission(bundle.campaign.run(index), folder)).summary)
    except Exception as error:
        kind = "" if isinstance(error, RovError) else f"{type(error).__name__}: "
        results = failure(without_folder(f"{kind}{error}", folder))
    return row(bundle.campaign, index, results)


def compile_laws(mission: Mission) -> None:
    """Fill Numba's cache, so that the workers do not each compile."""
    fly(Mission.load("basic", ["timeout_seconds=1"]))
    with suppress(Exception):  # the run's own row will say what went wrong
        Flight(mission).advance(until=0.0)
