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
from rov_sim.mission import Rehearsal


def percent(share: float) -> str:
    """Rounded down, so that only full coverage reads as 100 %."""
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
    def __init__(
        self,
        settings: Rehearsal,
        grid: Grid,
        sweep: Sweep,
        before_infill: CoverageMap | None = None,
    ) -> None:
        self.settings, self.passes, self.before_infill = (
            settings,
            passes_so_far(grid, sweep),
            before_infill,
        )
        self.map = settings.coverage_map(grid._replace(passes=self.passes), Sweep())

    @cached_property
    def reachable(self) -> Mask | None:
        """None if every cell is."""
        return None if self.settings.is_plain else self.map.mask_of(self.settings.layout.reachable)

    @cached_property
    def gaps(self) -> list[shapely.Polygon]:
        return self.map.gaps()

    def figures(self) -> dict[str, float]:
        """Under their names in summary.json."""
        area, share = self.settings.outline.area.area, self.map.share
        return {
            "coverage": share,
            "coverage_of_reachable": self.map.within(self.reachable).share,
            "coverage_before_infill": self.before_infill.share if self.before_infill else share,
            "area_m2": area,
            "unreachable_m2": self.settings.unreachable_area,
        }

    def verdicts(self, **measured: float | None) -> list[Verdict]:
        """On coverage, and on whichever other requirements were measured."""
        achieved = {"coverage": self.map.share, **measured}
        return [
            Verdict(name, need, got, got <= need if name in _UPPER_LIMITS else got >= need)
            for name, need in self.settings.requirements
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


def least_clearance(settings: Rehearsal, positions: Array, rise: Array | float = 0.0) -> float:
    """From a (k, 3) track to the seabed and the walls, the tide having risen by `rise`."""
    if not len(positions):
        return 0.0
    least = float(np.min(positions[:, 2] + rise - seabed_under(settings.chart, positions)))
    if not (walls := settings.walls).is_empty:
        shapely.prepare(walls)
        line = line_through(positions[:, :2])
        least = min(least, shapely.shortest_line(walls, line).length)
    return least
