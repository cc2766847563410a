"""The `sonar` section of a mission, and the one place that knows the types of sonar apart."""

import math
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from rov_common.io.schema import AnyCase, BadKeyError, Positive, Schema

_DEFAULT_DISC_WIDTH = 10.0  # m


class SonarModel(NamedTuple):
    """What any sonar is to the planner, the simulator and the score.

    It sees a disc of ground, or casts a fan of rays across the track from the vehicle's centre.
    """

    description: str  # a sentence for reports
    radius: float = 0.0  # m of ground seen all round, whatever the altitude
    rays: int = 0  # in one ping
    inner_angle: float = 0.0  # rad from straight down, inside which it is blind
    outer_angle: float = 0.0  # rad from straight down, beyond which it sees no level bed
    is_spaced_on_ground: bool = False  # else its rays are evenly spaced in angle
    range: float = 0.0  # m along a ray
    ping_rate: float = 0.0  # Hz
    beam_width: float = 0.0  # rad along the track
    min_grazing: float = 0.0  # rad between a ray and the bed, below which it is of no use

    def reach(self, altitude: float) -> tuple[float, float]:
        """Metres to the side at which it starts and stops seeing a level bed this far below."""
        in_range = math.sqrt(max(self.range**2 - altitude**2, 0.0))
        far = min(altitude * math.tan(self.outer_angle), in_range)
        return altitude * math.tan(self.inner_angle), max(far, self.radius)

    def gapless_speed(self, altitude: float, ping_period: float) -> float:
        """The greatest speed, m/s, at which pings `ping_period` s apart leave no gap between them.

        It is for a level bed `altitude` m below, on which a ping is narrowest at its nearest
        ground. It is infinite for the disc.
        """
        if not self.rays:
            return math.inf
        return self.beam_width * altitude / math.cos(self.inner_angle) / ping_period


class Sonar(Schema):
    """The `sonar` section of a mission."""

    type: Annotated[Literal["disc", "multibeam", "sidescan"], AnyCase] = Field(
        "disc",
        description="Kind of sonar: `multibeam`, `sidescan`, or `disc`, which sees `swath_width`"
        " across whatever the altitude.",
    )
    opening_deg: float = Field(
        120.0, gt=0, le=170, description="Angle from edge to edge of a multibeam's fan, degrees."
    )
    nadir_gap_deg: float = Field(
        40.0,
        ge=0,
        le=150,
        description="Angle from edge to edge of the blind sector under a side-scan, degrees.",
    )
    range: Positive = Field(30.0, le=2000, description="Longest slant range of the sonar, m.")
    ping_rate: float = Field(
        10.0,
        ge=0.01,
        le=100,
        description="Pings a second, lowered to one in a whole number of control cycles.",
    )
    beams: int = Field(128, ge=4, le=2048, description="Number of rays cast for each ping.")
    beam_width_deg: float = Field(
        1.0, gt=0, le=30, description="Width of a ping along the track, degrees."
    )
    # Klein's advice to operators is to fly at a tenth of the range, and atan(0.1) is 5.7°.
    min_grazing_deg: float = Field(
        5.7,
        ge=0,
        le=45,
        description="Least angle between a ray and the bed at which a side-scan or multibeam sees"
        " it, degrees. The default ends a side-scan's swath at ten times its altitude.",
    )
    count_turns: bool | None = Field(
        None, description="Whether ground seen while turning counts; by default only for the disc."
    )
    max_turn_rate_deg: Positive = Field(
        5.0, description="Rate of turn above which the vehicle counts as turning, degrees a second."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        model = self.model()
        if model.rays and model.outer_angle <= model.inner_angle:
            raise BadKeyError("min_grazing_deg", "leaves no ground outside the nadir gap")
        self._derive(count_turns=not model.rays)
        return self

    @property
    def max_turn_rate(self) -> float:
        """The rate of turn above which nothing that it sees counts, rad/s; it may be infinite."""
        return math.inf if self.count_turns else math.radians(self.max_turn_rate_deg)

    def model(self, swath_width: float | None = None) -> SonarModel:
        """Its geometry. The mission's `swath_width`, in m, gives a disc its size."""
        if self.type == "disc":
            width = swath_width or _DEFAULT_DISC_WIDTH
            return SonarModel(f"A disc {width:g} m across.", radius=width / 2)
        pinging = f"and {self.range:g} m of range, at {self.ping_rate:g} Hz."
        grazing = math.radians(self.min_grazing_deg)
        if self.type == "multibeam":
            return SonarModel(
                f"A multibeam with a {self.opening_deg:g}° opening {pinging}",
                rays=self.beams,
                outer_angle=min(math.radians(self.opening_deg) / 2, math.pi / 2 - grazing),
                range=self.range,
                ping_rate=self.ping_rate,
                beam_width=math.radians(self.beam_width_deg),
                min_grazing=grazing,
            )
        return SonarModel(
            f"A side-scan with a {self.nadir_gap_deg:g}° nadir gap {pinging}",
            rays=self.beams | 1,  # an empty sounding lies between its two sides
            inner_angle=math.radians(self.nadir_gap_deg) / 2,
            outer_angle=math.pi / 2 - grazing,
            is_spaced_on_ground=True,
            range=self.range,
            ping_rate=self.ping_rate,
            beam_width=math.radians(self.beam_width_deg),
            min_grazing=grazing,
        )
