"""The swath stage: what a mission's sonar sees of its site, and the grid that it is scored on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from rov_common.io.schema import BadKeyError
from rov_guidance.coverage.coverage_map import CoverageMap, Mask
from rov_guidance.coverage.grid import MAX_CELLS, Footprint, Grid, empty_grid, grid_shape
from rov_guidance.coverage.sweep import Sweep, passes_so_far
from rov_guidance.settings import SurveySettings
from rov_guidance.site.geometry import Rectangle
from rov_guidance.site.survey_site import SurveySite


@dataclass(frozen=True, eq=False)
class Swath:
    """The strip of ground that one lane sees, and the cells in which coverage is counted."""

    blind: float  # m to each side of the track that the sonar does not see
    reach: float  # m to each side that it sees, over nearly all of the area
    width: float  # m that lanes are planned for
    footprint: Footprint
    ping_length: float  # m along the track that one ping may span
    passes: int  # that must see a cell for it to be covered
    resolution: float  # m, the side of a cell
    extent: Rectangle  # that the grid covers
    area: shapely.MultiPolygon | None  # the part of that which counts; None if it all does

    def empty_grid(self) -> Grid:
        """A new grid over the area, on which nothing has been seen."""
        return empty_grid(self.extent, self.resolution, self.footprint, self.ping_length)

    def coverage_map(self, grid: Grid, sweep: Sweep) -> CoverageMap:
        """The coverage of the area so far, from a grid and the sweep that is marking it."""
        return CoverageMap.of(grid, passes_so_far(grid, sweep), self.passes).within(self._mask)

    @cached_property
    def _mask(self) -> Mask | None:
        if self.area is None:
            return None
        grid = self.empty_grid()
        return CoverageMap.of(grid, grid.passes, 1).mask_of(self.area)


def build_swath(mission: SurveySettings, site: SurveySite) -> Swath:
    """Work out the sonar's reach from the planned altitudes, and a grid fine enough for it."""
    sonar, extent = mission.sonar_model, site.extent
    afloat = site.altitudes[site.altitudes > mission.vehicle.size[2] / 2]
    low, high = (sonar.reach(each) for each in np.percentile(afloat, [5, 95]).tolist())
    blind, reach = high[0], min(low[1], high[1])
    if reach <= blind:
        raise BadKeyError(
            "sonar.range",
            f"{sonar.range:g} m sees no ground from up to {afloat.max():.3g} m above it",
        )
    width = mission.swath_width or 2 * reach
    finest = math.sqrt(extent.width * extent.height / (0.9 * MAX_CELLS))
    # A side-scan's blind strip must be several cells wide, or it could fall between them.
    wanted = min(width / 20, blind / 2 or math.inf)
    resolution = mission.grid_resolution or max(wanted, min(finest, width / 4))
    if (cells := math.prod(grid_shape(extent, resolution))) > MAX_CELLS:
        raise BadKeyError(
            "grid_resolution",
            f"{resolution:g} m makes {cells:,} cells of this area, and the limit is"
            f" {MAX_CELLS:,}; use larger cells or a smaller area",
        )
    beam_width = math.radians(mission.sonar.beam_width_deg)
    footprint = Footprint(sonar.radius, beam_width, mission.sonar.max_turn_rate)
    # Half as far again as planned, for a vehicle that is higher or a bed that falls away.
    ping_length = beam_width * min(1.5 * math.hypot(reach, afloat.max()), sonar.range)
    area = site.outline.area if mission.area else None
    return Swath(
        blind, reach, width, footprint, ping_length, mission.passes, resolution, extent, area
    )
