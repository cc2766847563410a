"""What became of the ground."""

from functools import cached_property

import shapely

from rov_guidance.coverage.coverage_map import CoverageMap, Mask
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.sweep import Sweep, passes_so_far
from rov_sim.scenario import Scenario
from rov_sim.scoring.verdict import percent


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
        #: The cells of one dive that is scored by itself; None if the whole area counts.
        self.own: Mask | None = None
        if scenario.job.area is not scenario.site.outline.area:
            self.own = self.map.mask_of(scenario.job.area)
            self.map = self.map.within(self.own)
            self.before_infill = before_infill and before_infill.within(self.own)

    @cached_property
    def reachable(self) -> Mask | None:
        """The cells that the sonar can reach, or None if it can reach them all."""
        job = self.scenario.job
        return self.map.mask_of(job.reachable) if job.unreachable_area else None

    @cached_property
    def gaps(self) -> list[shapely.Polygon]:
        """Each patch of uncovered ground in metres east and north, the largest first."""
        return self.map.gaps()

    def figures(self) -> dict[str, float]:
        """The shares and areas of coverage, under their names in summary.json."""
        area, share = self.scenario.job.area.area, self.map.share
        return {
            "coverage": share,
            "coverage_of_reachable": self.map.within(self.reachable).share,
            "coverage_before_infill": self.before_infill.share if self.before_infill else share,
            "area_m2": area,
            "unreachable_m2": self.scenario.job.unreachable_area,
        }

    @cached_property
    def left_out(self) -> dict[str, float]:
        """The m² not seen of the ground that is left out for the bed, the tether or the battery."""
        causes = self.scenario.job.left_out.items()
        parts = {cause: self.map.within(self.map.mask_of(shape)) for cause, shape in causes}
        found = {cause: (1 - part.share) * part.area for cause, part in parts.items()}
        return {cause: area for cause, area in found.items() if area > 0}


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
