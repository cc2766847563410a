"""The `seabed` section of a mission, and the chart that it describes."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rov_common.io.schema import AnyCase, BadKeyError, Number, Schema
from rov_guidance.site.chart import Bounds, Chart, sample_points

_SLOPE_SAMPLES = 65


class Seabed(Schema):
    depth: Number | None = Field(
        None,
        lt=0,
        description="Height of the bed at the area's centre, m; by default 5 m under the keel, or"
        " -20 when flying at an altitude.",
    )
    slope_deg: float = Field(0.0, ge=0, le=60, description="How steeply it falls away.")
    slope_heading_deg: Number = Field(
        0.0, description="The way that it falls, anticlockwise from east."
    )
    file: str | None = Field(
        None, description="A GeoTIFF or ESRI ASCII grid, in place of the three keys above."
    )
    crs: str | None = Field(
        None, description="Of that grid, such as `EPSG:32619`; by default the one that it names."
    )
    positive: Annotated[Literal["up", "down"], AnyCase] | None = Field(
        None, description="`up` if it holds heights, `down` if depths; by default `up`."
    )
    datum_offset: Number = Field(
        0.0, description="Height of the grid's zero above the surface, m: -2 on a 2 m tide."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        grid_keys, plane_keys = ("crs", "positive", "datum_offset"), ("depth", "slope_deg")
        for key in plane_keys if self.file else grid_keys:
            if getattr(self, key):
                raise BadKeyError(key, f"applies only {'without' if self.file else 'with'} a file")
        return self

    def plane(self, bounds: Bounds, depth: float) -> Chart:
        """Level or sloping, and at `depth` in the middle of the bounds."""
        samples = _SLOPE_SAMPLES if self.slope_deg else 2
        x, y = sample_points(bounds, (samples, samples))
        way = math.radians(self.slope_heading_deg)
        downhill = (x - x.mean()) * math.cos(way) + (y - y.mean()) * math.sin(way)
        return Chart(depth - np.tan(np.radians(self.slope_deg)) * downhill, bounds)
