"""runs.csv: a row a run, each on one line."""

import csv
import io
import json
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from rov_common.errors import StageError
from rov_common.outcome import Outcome
from rov_sim.campaign.bundle import MISSION_FILE
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.text import as_line
from rov_sim.scoring.result import Summary
from rov_sim.scoring.verdict import CAUSES

TABLE_FILE = "runs.csv"
FAILED, NO_PLAN = "failed", "no_plan"
#: The column of the m² that are left out for each cause.
LEFT_OUT = {cause: f"left_out_{cause}_m2" for cause in CAUSES}
# A spreadsheet can sort and add plain numbers, so they stand in for these two of a summary's keys.
_SPREAD_OVER = {"left_out_m2": [*LEFT_OUT.values()], "dives": ["dive_count", "end_s"]}
RESULT_COLUMNS = [
    "cause",
    *(name for key in fields(Summary) for name in _SPREAD_OVER.get(key.name, [key.name])),
]
# A fault in one of these is a bad file or a limit of the program, and says nothing of the dive.
_NOT_OF_THE_DIVE = {
    *("area", "area.open_water", "planned_for", "cruise_speed", "timestep", "sonar.beams"),
    *("grid_resolution", "lane_spacing", "cross_line_spacing"),
}

_FORMULA = re.compile(r"(?![-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$)[-+=@]")

Results = dict[str, Any]


def results_of(summary: Summary) -> Results:
    """The result columns of a run that was flown, with the cause if it did not pass."""
    unmet = " and ".join(each.name for each in summary.requirements if not each.passed)
    cause = unmet if summary.outcome is Outcome.COMPLETED else str(summary.outcome)
    last = summary.dives[-1]
    return {
        "cause": cause,
        **asdict(summary),
        **{column: summary.left_out_m2.get(name, 0.0) for name, column in LEFT_OUT.items()},
        "dive_count": len(summary.dives),
        "end_s": last.start_s + last.duration_s,
    }


def no_plan(error: Exception) -> Results | None:
    """The result columns of a run whose day allows no dive; None if the error is another kind."""
    if not isinstance(error, StageError) or error.key in _NOT_OF_THE_DIVE:
        return None
    if error.key == "seabed.file" and "below the keel" not in error.cause:
        return None  # the chart cannot be read
    return {
        "cause": "seabed" if error.key.startswith("seabed.") else error.key,
        "outcome": NO_PLAN,
        "message": f"{error.key}: {error.cause}",
        "passed": False,
    }


def failure(message: str) -> Results:
    """The result columns of a run that could not be flown."""
    return {"cause": FAILED, "outcome": FAILED, "message": message, "passed": False}


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False, default=lambda number: number.item())
    text = re.sub(r"[\x00-\x1f]+", " ", value).strip()
    return f"'{text}" if _FORMULA.match(text) else text


def _line(values: Iterable[Any]) -> bytes:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_cell, values))
    return line.getvalue().encode(errors="replace")


def header(campaign: Campaign) -> bytes:
    """The first line of a campaign's runs.csv."""
    inputs = []
    for key, variation in campaign.vary.items():
        inputs.append(f"mission.{key}" if key in (*RESULT_COLUMNS, "seed") else key)
        inputs += [f"{key}.{part}" for part in range(variation.vector_length)]
    return _line(["index", *inputs, "seed", *RESULT_COLUMNS, "repeat"])


def row(campaign: Campaign, index: int, results: Results) -> bytes:
    """One run's line: its inputs, its results, and the command that repeats it."""
    run, inputs = campaign.run(index), []
    for key, value in run.inputs.items():
        inputs += [as_line(value), *(value if campaign.vary[key].vector_length else ())]
    options = [word for key, value in run.changes for word in ("--set", f"{key}={as_line(value)}")]
    repeat = shlex.join(["rov", "survey", MISSION_FILE, *options])
    return _line([index, *inputs, run.seed, *map(results.get, RESULT_COLUMNS), repeat])


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    """Each row of a runs.csv, by its headings."""
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)
