"""The mission keys that say where the survey is, and what its sonar sees."""

import math
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import shapely
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_common.io.schema import DERIVED, BadKeyError, NonNegative, Number, Positive
from rov_common.mission import MissionBase
from rov_guidance.coverage.grid import MAX_CELLS, Footprint, Grid, empty_grid, grid_shape
from rov_guidance.coverage.sonar import Sonar
from rov_guidance.formats.outlines import Outline
from rov_guidance.site.area import Area
from rov_guidance.site.chart import Bounds, Chart, sample_points, seabed_under
from rov_guidance.site.geometry import Rectangle
from rov_guidance.site.seabed import Seabed
from rov_guidance.site.tide import Tide

Length = Annotated[float, Field(gt=0, ge=0.001, le=1e6)]

_DEFAULT_SWATH, _DEFAULT_DEPTH, _DEFAULT_SEABED = 10.0, -5.0, -20.0
_DEFAULT_KEEL_CLEARANCE = 5.0
_CHART_MARGIN = 60.0  # m round the area, for turns, transits and the sonar's reach


class SiteSettings(MissionBase):
    area_width: Length | None = Field(None, description="Of a rectangle, along the lanes, m.")
    area_height: Length | None = Field(None, description="Of a rectangle, across the lanes, m.")
    origin: tuple[Number, Number] | None = Field(
        None, description="East and north of a rectangle's first corner, m; by default [0, 0]."
    )
    area: Area | None = Field(None, description="An outline, in place of the rectangle.")
    heading: float | None = Field(
        None,
        description="Of the lanes, rad anticlockwise from east; by default 0 for a rectangle, which"
        " turns with them, and the best for an outline.",
    )
    standoff: NonNegative | None = Field(
        None,
        description="Clearance from walls, m; by default the hull's half diagonal and 0.6 m. A"
        " rectangle has walls only if this is given.",
    )
    launch: tuple[Number, Number] | None = Field(
        None, description="East and north of where the dive starts and ends at the surface, m."
    )
    seabed: Seabed = Field(default_factory=Seabed, description="What lies underneath.")
    tide: Tide | None = Field(None, description="Its height and current, from a table.")
    target_depth: Number | None = Field(None, description="Height to fly at, m; by default -5.")
    target_altitude: Positive | None = Field(
        None, description="In place of that: height above the charted bed, m."
    )
    sonar: Sonar = Field(default_factory=Sonar, description="What sees the ground.")
    swath_width: Length = Field(
        DERIVED,
        description="The width to plan for, m; by default the sonar's, and 10 for the disc.",
    )
    passes: int = Field(1, ge=1, le=2, description="2 asks for 200 % coverage.")
    grid_resolution: Length = Field(
        DERIVED,
        description="Side of a coverage cell, m; by default a twentieth of the swath,"
        " and at most a quarter of a side-scan's nadir gap.",
    )

    @model_validator(mode="after")
    def _complete_site(self) -> Self:
        self._complete_area()
        self._complete_depths()
        self._derive(swath_width=_DEFAULT_SWATH if self.sonar.is_disc else 2 * self.sonar_reach[1])
        finest = math.sqrt(self.extent.width * self.extent.height / (0.9 * MAX_CELLS))
        # A side-scan's blind strip must be several cells wide, or it could fall between them.
        wanted = min(self.swath_width / 20, self.sonar_reach[0] / 2 or math.inf)
        self._derive(grid_resolution=max(wanted, min(finest, self.swath_width / 4)))
        cells = math.prod(grid_shape(self.extent, self.grid_resolution))
        if cells > MAX_CELLS:
            raise BadKeyError(
                "grid_resolution",
                f"{self.grid_resolution:g} m makes {cells:,} cells of this area, and the limit is"
                f" {MAX_CELLS:,}; use larger cells or a smaller area",
            )
        return self

    def _complete_area(self) -> None:
        if self.heading is not None and abs(self.heading) > 6.3:
            radians = math.radians(self.heading % 360)
            raise BadKeyError(
                "heading", f"is in radians, within ±2π; for {self.heading:g}° write {radians:.4f}"
            )
        if self.area:
            # An outline wins, so that it can be set over a mission that has a rectangle.
            self.area_width = self.area_height = self.origin = None
            self._derive(standoff=round(math.hypot(*self.vehicle.size[:2]) / 2 + 0.6, 2))
            if frame := self.outline.frame:
                self.area.origin_deg = (frame.latitude, frame.longitude)
            return
        for key in ("area_width", "area_height"):
            if getattr(self, key) is None:
                raise BadKeyError(key, "required, unless area.file or area.boundary is given")
        self._derive(origin=(0.0, 0.0), heading=0.0)

    def _complete_depths(self) -> None:
        half_height = self.vehicle.size[2] / 2
        if self.target_altitude is not None:
            self.target_depth = None  # likewise
            if self.target_altitude <= half_height:
                raise BadKeyError("target_altitude", "would put the keel on the seabed")
        else:
            self._derive(target_depth=_DEFAULT_DEPTH)
        depth = self.target_depth
        if depth is not None and depth >= 0:
            raise BadKeyError(
                "target_depth", f"should be negative (z is up, and 0 is the surface), not {depth:g}"
            )
        if depth is not None and depth > -half_height:
            raise BadKeyError(
                "target_depth",
                f"the hull is {2 * half_height:g} m high, and at {depth:g} m it would break the"
                " surface",
            )
        if self.altitudes.max() <= half_height:
            bed = self.seabed_heights.min()
            raise BadKeyError(
                "seabed.file" if self.seabed.file else "seabed.depth",
                f"the bed, at {bed:g} m at its deepest, is not below the keel",
            )

    @property
    def seabed_is_given(self) -> bool:
        """A bed that is only assumed stays out of the keys, so that it is still so when saved."""
        return bool(self.seabed.file or self.seabed.depth)

    @cached_property
    def outline(self) -> Outline:
        if not self.area:
            return Outline(shapely.MultiPolygon([shapely.Polygon(self.extent.outline)]), None)
        try:
            return self.area.outline()
        except InputError as error:
            raise BadKeyError("area", str(error)) from None

    @property
    def extent(self) -> Rectangle:
        """The rectangle, or the one that bounds the outline."""
        if self.area:
            west, south, east, north = self.outline.area.bounds
            return Rectangle(east - west, north - south, (west, south), 0.0)
        width, height = self.area_width or 0.0, self.area_height or 0.0
        return Rectangle(width, height, self.origin or (0.0, 0.0), self.heading or 0.0)

    @cached_property
    def _charted(self) -> tuple[Chart, Any]:
        corners = self.extent.outline[:4]
        centre = corners.mean(axis=0)
        half = np.abs(np.vstack([corners, self.launch or centre]) - centre).max(axis=0)
        half += _CHART_MARGIN + (0.0 if self.sonar.is_disc else min(self.sonar.range, 200.0))
        bounds: Bounds = (*(centre - half).tolist(), *(centre + half).tolist())
        if not self.seabed.file:
            assumed = _DEFAULT_SEABED
            if self.target_depth is not None:
                assumed = self.target_depth + self.surface_depth - _DEFAULT_KEEL_CLEARANCE
            return self.seabed.plane(bounds, self.seabed.depth or assumed), None
        from rov_guidance.site.bathymetry import read_chart  # rasterio is slow to import

        try:
            return read_chart(self.seabed, bounds, self.outline.frame)
        except InputError as error:
            raise BadKeyError("seabed.file", str(error)) from None

    @cached_property
    def chart(self) -> Chart:
        """As it lies under the surface at the start."""
        chart = self._charted[0]
        if self.tide and self.seabed_is_given:
            return chart._replace(heights=chart.heights - self.tide.start_height)
        return chart

    @property
    def uncharted_share(self) -> float:
        """Of the area, where the grid had no data."""
        chart, has_data = self._charted
        if has_data is None:
            return 0.0
        inside = shapely.contains_xy(
            self.outline.area, *sample_points(chart.bounds, has_data.shape)
        )
        return float(1 - has_data[inside].mean()) if inside.any() else 0.0

    @cached_property
    def seabed_heights(self) -> Array:
        """At points spread over the area."""
        area = self.outline.area
        x, y = sample_points(area.bounds, (2, 2) if self.chart.is_flat else (60, 60))
        inside = shapely.intersects_xy(area, x, y)
        points = np.vstack(
            [np.column_stack([x[inside], y[inside]]), area.point_on_surface().coords]
        )
        return seabed_under(self.chart, points)

    def flying_depth(self, seabed: Array) -> Array:
        """The height that the vehicle is to keep over a bed at these heights."""
        if self.target_altitude is None:
            return np.full_like(seabed, self.target_depth)
        return np.minimum(seabed + self.target_altitude, self.surface_depth)

    def depths_along(self, points: Array) -> Array:
        return self.flying_depth(seabed_under(self.chart, points))

    @property
    def surface_depth(self) -> float:
        """The height of the centre when the hull is just awash."""
        return -self.vehicle.size[2] / 2

    @property
    def altitudes(self) -> Array:
        return self.flying_depth(self.seabed_heights) - self.seabed_heights

    @cached_property
    def sonar_reach(self) -> tuple[float, float]:
        """How far to the side it is blind, and how far it sees, over nearly all of the area."""
        if self.sonar.is_disc:
            return 0.0, self.swath_width / 2
        afloat = self.altitudes[self.altitudes > self.vehicle.size[2] / 2]
        low, high = (self.sonar.reach(each) for each in np.percentile(afloat, [5, 95]).tolist())
        blind, far = high[0], min(low[1], high[1])
        if far <= blind:
            raise BadKeyError(
                "sonar.range",
                f"{self.sonar.range:g} m sees no ground from up to {afloat.max():.3g} m above it",
            )
        return blind, far

    def empty_grid(self) -> Grid:
        sonar = self.sonar
        footprint = Footprint(
            radius=self.swath_width / 2 if sonar.is_disc else 0.0,
            beam_width=math.radians(sonar.beam_width_deg),
            max_turn_rate=math.inf if sonar.count_turns else math.radians(sonar.max_turn_rate_deg),
        )
        return empty_grid(self.extent, self.grid_resolution, footprint)
