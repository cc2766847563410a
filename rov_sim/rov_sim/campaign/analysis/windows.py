"""When a dive can start: the go and no-go windows of a sweep over a tide table."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from rov_guidance.site.tide import Tide
from rov_sim.campaign.analysis.sample import Sample
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.sweeps import START, read_time
from rov_sim.campaign.tide_sweep import in_table_zone


@dataclass(frozen=True)
class Window:
    """A stretch of start times that are all go, or all stopped by the same cause."""

    first_start: datetime
    last_start: datetime
    go: bool
    cause: str  # what stops the runs; for a go, what stops the next start, if there is one
    passes: int
    runs: int
    passes_needing_infill: int
    warnings: dict[int, int]  # the runs with each kind of warning, by its number


def runs_by_start(campaign: Campaign, count: int, tide: Tide) -> dict[datetime, list[int]]:
    """The indices of the first `count` runs, grouped by their start time, in order of time."""
    runs = defaultdict(list)
    for index in range(count):
        runs[in_table_zone(read_time(START, campaign.value(index, START)), tide)].append(index)
    return dict(sorted(runs.items()))


def windows_of(starts: dict[datetime, list[int]], sample: Sample, threshold: float) -> list[Window]:
    """Merge neighbouring starts into windows that are all go, or all stopped by the same cause.

    A start is go if at least the share `threshold` of its runs pass.
    """
    passed = sample.passed

    def limit(start: datetime) -> str:
        is_go = passed[starts[start]].mean() >= threshold
        return "" if is_go else next(iter(sample.count_causes(starts[start])))

    stretches = [(cause, list(times)) for cause, times in itertools.groupby(starts, limit)]
    windows = []
    for (cause, times), (following, _) in itertools.pairwise([*stretches, ("", [])]):
        runs = [index for time in times for index in starts[time]]
        windows.append(
            Window(
                first_start=times[0],
                last_start=times[-1],
                go=not cause,
                cause=cause or following,
                passes=int(passed[runs].sum()),
                runs=len(runs),
                passes_needing_infill=int(sample.needed_infill[runs].sum()),
                warnings=sample.warnings.count(runs),
            )
        )
    return windows
