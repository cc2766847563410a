"""The `sonar` section of a mission, and the swath that follows from it."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rov_common.io.schema import AnyCase, Positive, Schema


class Sonar(Schema):
    type: Annotated[Literal["disc", "multibeam", "sidescan"], AnyCase] = Field(
        "disc",
        description="`disc`, of `swath_width` whatever the altitude; `multibeam`; `sidescan`.",
    )
    opening_deg: float = Field(120.0, gt=0, le=170, description="Multibeam: from edge to edge.")
    nadir_gap_deg: float = Field(
        40.0, ge=0, le=150, description="Side-scan: the blind sector underneath, from edge to edge."
    )
    range: Positive = Field(30.0, le=2000, description="The longest slant range, m.")
    ping_rate: float = Field(
        10.0, ge=0.01, le=100, description="Hz; it is rounded to whole control cycles."
    )
    beams: int = Field(128, ge=4, le=2048, description="Rays cast for each ping.")
    beam_width_deg: float = Field(1.0, gt=0, le=30, description="Of a ping, along the track.")
    count_turns: bool | None = Field(
        None, description="Whether ground seen while turning counts; by default only for the disc."
    )
    max_turn_rate_deg: Positive = Field(5.0, description="Faster than this is a turn, per second.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self._derive(count_turns=self.is_disc)
        return self

    @property
    def is_disc(self) -> bool:
        return self.type == "disc"

    def reach(self, altitude: float) -> tuple[float, float]:
        """On a level bed, how far to the side it starts and stops seeing."""
        in_range = math.sqrt(max(self.range**2 - altitude**2, 0.0))
        if self.type == "sidescan":
            return altitude * math.tan(math.radians(self.nadir_gap_deg / 2)), in_range
        return 0.0, min(altitude * math.tan(math.radians(self.opening_deg / 2)), in_range)
