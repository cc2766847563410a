"""One run, as any worker flies it."""

import os
from contextlib import suppress
from pathlib import Path

from rov_common.errors import RovError
from rov_sim.campaign.bundle import Bundle
from rov_sim.campaign.table import failure, no_plan, results_of, row
from rov_sim.direct import fly
from rov_sim.scenario import Scenario
from rov_sim.simulation import Simulation


def without_folder(text: str, folder: Path) -> str:
    """A message with a folder left out, so that it is the same wherever a worker keeps files."""
    return text.replace(f"{folder}{os.sep}", "")


def fly_row(bundle: Bundle, folder: Path, index: int) -> bytes:
    """Fly one run and give its line of runs.csv, even if it fails. `folder` holds its files."""
    try:
        results = results_of(fly(bundle.mission(bundle.campaign.run(index), folder)).summary)
    except Exception as error:
        kind = "" if isinstance(error, RovError) else f"{type(error).__name__}: "
        results = no_plan(error) or failure(without_folder(f"{kind}{error}", folder))
    return row(bundle.campaign, index, results)


def compile_laws(scenario: Scenario) -> None:
    """Fill Numba's cache, so that the workers do not each compile."""
    with suppress(Exception):  # the run's own row will say what went wrong
        Simulation(scenario).result()
