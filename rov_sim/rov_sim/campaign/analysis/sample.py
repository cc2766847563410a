"""The rows of a campaign as columns of numbers."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_sim.campaign.analysis.run_warnings import RunWarnings, listed
from rov_sim.campaign.settings import Campaign, Variation
from rov_sim.campaign.sweeps import is_time, read_time
from rov_sim.campaign.table import LEFT_OUT, NO_PLAN, RESULT_COLUMNS
from rov_sim.campaign.text import as_line

VELOCITY, SPEED, DIRECTION = "current.velocity", "current.speed", "current.direction_deg"
_WORDS = ("cause", "outcome", "message", "passed", "requirements", "warnings", "source")
_MOST_EXAMPLES = 3  # of each cause

Indices = NDArray[np.intp]


class Factor(NamedTuple):
    """One scalar input's value in each run. With `labels`, the values are indices into them."""

    name: str
    values: Array
    labels: tuple[str, ...] = ()
    unit: str = ""

    @property
    def varies(self) -> bool:
        """Whether the input differs between runs."""
        return bool(np.ptp(self.values) > 0)


@dataclass(frozen=True)
class Sample:
    """A campaign's runs as columns: their inputs, figures, causes of failure and warnings."""

    factors: dict[str, Factor]
    figures: dict[str, Array]  # NaN where a run has none
    causes: list[str]  # the first, which is empty, is that of a pass
    cause_of_run: Indices  # (runs,) indices into `causes`
    examples: list[dict[str, str]]  # the first rows of each cause
    warnings: RunWarnings
    needed_infill: NDArray[np.bool_]  # (runs,) mask of the passes that were short without it
    unplanned: dict[str, int]  # the number of runs with no plan, by the key to blame

    @property
    def passed(self) -> NDArray[np.bool_]:
        """A (runs,) mask of the runs that passed."""
        return np.asarray(self.cause_of_run == 0)

    def count_causes(self, runs: Any = slice(None)) -> dict[str, int]:
        """The number of these runs that failed for each cause, the commonest cause first."""
        counts = np.bincount(self.cause_of_run[runs], minlength=len(self.causes)).tolist()
        return dict((+Counter(dict(zip(self.causes[1:], counts[1:], strict=True)))).most_common())


def _numbers(texts: list[Any]) -> Array | None:
    with suppress(TypeError, ValueError):
        if np.isfinite(numbers := np.array(texts, float)).all():
            return numbers
    return None


def _hours(texts: list[Any]) -> tuple[Array, str] | None:
    with suppress(ValueError):
        if all(map(is_time, texts)):
            times = [read_time("", text) for text in texts]
            first = min(times)
            hours = np.array([(time - first).total_seconds() / 3600 for time in times])
            return hours, f"hours from {first:%Y-%m-%d %H:%M %Z}"
    return None


def _factors_of(key: str, variation: Variation, values: list[Any]) -> list[Factor]:
    numbers = _numbers(values)
    if numbers is not None and numbers.ndim == 1 and key != "seed":
        return [Factor(key, numbers)]
    if numbers is not None and variation.vector_length:
        return [Factor(f"{key}.{part}", column) for part, column in enumerate(numbers.T)]
    if hours := _hours(values):
        return [Factor(key, hours[0], unit=hours[1])]
    labels: dict[str, int] = {}
    places = [labels.setdefault(as_line(value), len(labels)) for value in values]
    return [Factor(key, np.array(places, float), tuple(labels))]


def _factors(campaign: Campaign, count: int) -> dict[str, Factor]:
    """A current that is varied as a vector is also taken as a speed and a direction."""
    factors: dict[str, Factor] = {}
    for key, variation in campaign.vary.items():
        values = [campaign.value(index, key) for index in range(count)]
        factors |= {each.name: each for each in _factors_of(key, variation, values)}
    east, north = (factors.get(f"{VELOCITY}.{part}") for part in range(2))
    if east and north:
        direction = np.degrees(np.arctan2(east.values, north.values)).round(9) % 360
        factors[SPEED] = Factor(SPEED, np.hypot(east.values, north.values).round(9))
        factors[DIRECTION] = Factor(DIRECTION, direction)
    return factors


def _needed_infill(row: dict[str, str]) -> bool:
    """The required coverage is the run's own, as a campaign may vary it."""
    with suppress(KeyError, TypeError, ValueError):
        before = float(row["coverage_before_infill"])
        verdicts = listed(row, "requirements")
        return any(each["name"] == "coverage" and before < each["required"] for each in verdicts)
    return False


def sample_of(campaign: Campaign, rows: Iterable[dict[str, str]]) -> Sample:
    """Gather a campaign's rows, of which there must be at least one, into columns."""
    columns = {name: array("d") for name in RESULT_COLUMNS if name not in _WORDS}
    causes, cause_of_run = {"": 0}, array("l")
    examples = defaultdict[str, list[dict[str, str]]](list)
    warnings, needed_infill = RunWarnings(), array("b")
    unplanned = Counter[str]()
    for row in rows:
        cause_of_run.append(causes.setdefault(cause := row["cause"], len(causes)))
        if is_unplanned := row.get("outcome") == NO_PLAN:
            unplanned[cause] += 1
        is_first_unplanned = is_unplanned and unplanned[cause] == 1
        if is_first_unplanned or (cause and len(examples[cause]) < _MOST_EXAMPLES):
            examples[cause].append(row)
        warnings.add(row)
        needed_infill.append(not cause and _needed_infill(row))
        for name, column in columns.items():
            try:
                column.append(float(row[name]))
            except (KeyError, ValueError):  # another version's table may lack the column
                column.append(math.nan)
    figures = {name: np.frombuffer(column) for name, column in columns.items()}
    if not (figures["dive_count"] > 1).any():
        del figures["dive_count"], figures["end_s"]
    for name in LEFT_OUT.values():
        if not (figures[name] > 0).any():
            del figures[name]
    return Sample(
        _factors(campaign, len(cause_of_run)),
        {name: values for name, values in figures.items() if np.isfinite(values).any()},
        list(causes),
        np.array(cause_of_run, np.intp),
        [row for group in examples.values() for row in group],
        warnings,
        np.array(needed_infill, bool),
        dict(unplanned.most_common()),
    )
