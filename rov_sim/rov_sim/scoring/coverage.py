"""What became of the ground, and whether that meets the requirements."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.coverage.coverage_map import CoverageMap, Mask
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.sweep import Sweep, passes_so_far
from rov_guidance.site.chart import seabed_under
from rov_guidance.site.geometry import line_through
from rov_sim.scenario import Scenario


def percent(share: float) -> str:
    """A share as a percentage, rounded down so that only full coverage reads as 100 %."""
    return f"{math.floor(share * 1000 + 1e-9) / 10:.1f} %"


_SHOW: dict[str, Callable[[float], str]] = {
    "coverage": percent,
    "clearance": "{:.2f} m".format,
    "battery_reserve": percent,
    "tether_reserve": "{:.1f} m".format,
    "tether_tension": "{:.0f} N".format,
}
_UPPER_LIMITS = {"tether_tension"}


@dataclass(frozen=True)
class Verdict:
    """Whether one requirement was met, in the unit of its key under `requirements`."""

    name: str
    required: float
    achieved: float
    passed: bool

    def __str__(self) -> str:
        show, label = _SHOW[self.name], self.name.replace("_", " ")
        result, limit = "Pass" if self.passed else "FAIL", self.name in _UPPER_LIMITS
        return (
            f"{result}: {label} of {show(self.achieved)}, and {show(self.required)} is"
            f" {'allowed' if limit else 'required'}"
        )


class GroundCoverage:
    """The ground that a dive has covered, as a copy that later marking does not change."""

    def __init__(
        self, scenario: Scenario, grid: Grid, sweep: Sweep, before_infill: CoverageMap | None = None
    ) -> None:
        self.scenario, self.passes, self.before_infill = (
            scenario,
            passes_so_far(grid, sweep),
            before_infill,
        )
        self.map = scenario.swath.coverage_map(grid._replace(passes=self.passes), Sweep())

    @cached_property
    def reachable(self) -> Mask | None:
        """The cells that the sonar can reach, or None if it can reach them all."""
        plan = self.scenario.plan
        return self.map.mask_of(plan.layout.reachable) if plan.lane_offsets is None else None

    @cached_property
    def gaps(self) -> list[shapely.Polygon]:
        """Each patch of uncovered ground in metres east and north, the largest first."""
        return self.map.gaps()

    def figures(self) -> dict[str, float]:
        """The shares and areas of coverage, under their names in summary.json."""
        area, share = self.scenario.site.outline.area.area, self.map.share
        return {
            "coverage": share,
            "coverage_of_reachable": self.map.within(self.reachable).share,
            "coverage_before_infill": self.before_infill.share if self.before_infill else share,
            "area_m2": area,
            "unreachable_m2": self.scenario.plan.unreachable_area,
        }

    def verdicts(self, **measured: float | None) -> list[Verdict]:
        """The verdict on coverage, and on each other requirement whose figure is given."""
        achieved = {"coverage": self.map.share, **measured}
        return [
            Verdict(name, need, got, got <= need if name in _UPPER_LIMITS else got >= need)
            for name, need in self.scenario.mission.requirements
            if need is not None and (got := achieved.get(name)) is not None
        ]


def coverage_figures(figures: dict[str, float]) -> list[tuple[str, str]]:
    """Those of `GroundCoverage.figures` that say something, labelled and rounded for people."""
    shown = [("Coverage", percent(figures["coverage"]))]
    if figures.get("position_error_peak_m"):
        shown.append(("Believed coverage", percent(figures["coverage_believed"])))
    if figures["coverage_before_infill"] != figures["coverage"]:
        shown.append(("Before infill", percent(figures["coverage_before_infill"])))
    if figures["unreachable_m2"] > 1e-4 * figures["area_m2"]:
        shown.append(("Of the reachable", percent(figures["coverage_of_reachable"])))
        shown.append(("Out of reach", f"{figures['unreachable_m2']:,.1f} m²"))
    return shown


def least_clearance(scenario: Scenario, positions: Array, rise: Array | float = 0.0) -> float:
    """The least distance from a (k, 3) track to bed and walls, m, on a tide risen by `rise`."""
    if not len(positions):
        return 0.0
    least = float(np.min(positions[:, 2] + rise - seabed_under(scenario.site.chart, positions)))
    if not (walls := scenario.site.walls).is_empty:
        shapely.prepare(walls)
        line = line_through(positions[:, :2])
        least = min(least, shapely.shortest_line(walls, line).length)
    return least
