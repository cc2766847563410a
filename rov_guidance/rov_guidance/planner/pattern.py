"""What kind of survey to plan."""

import math
from typing import Literal, NamedTuple

from rov_guidance.water.shadows import Shadows


class Pattern(NamedTuple):
    """The swath, the lanes and the turns of the survey to plan."""

    swath: float  # m
    spacing: float  # m, the most between lanes
    angle: float | None = None  # of the lanes, rad anticlockwise from east; None: choose the best
    lanes: Literal["edge", "centred"] = "centred"
    turn: Literal["square", "round"] = "square"  # round only where it fits, else square
    is_disc: bool = True  # False: a line across the track, which covers nothing while turning
    blind: float = 0.0  # m, half the width of a side-scan's nadir gap
    passes: int = 1  # separate passes on which every place is to be seen
    cross_spacing: float | None = None  # m between cross lines, at right angles to the lanes
    launch: tuple[float, float] | None = None  # m east and north, where the route starts
    lead: float = 0.0  # m outside the allowed water that the launch point may lie
    run_in: float = 0.0  # m that lanes go on beyond what they must cover, where there is water
    untethered: bool = False  # True lets the route go round obstacles
    anchor: tuple[float, float] | None = None  # of the tether, m; with no launch, the start
    tether_reach: float = math.inf  # m in plan from the anchor, round obstacles
    coverage: float | None = None  # share of the area to reach, even on an untidy route
    # The planner fills in these three.
    slivers: float = 0.0  # share of the reachable area that is not worth more route
    most_missed: float = 1.0  # share of it that `coverage` leaves
    shadows: Shadows | None = None  # of the walls

    @property
    def stride(self) -> float:
        """The width of ground that a line is worth, m: its swath, unless lanes overlap widely."""
        return min(self.swath, 1.25 * self.spacing)

    @property
    def reach(self) -> float:
        """The distance that the sonar sees to each side of the track, m."""
        return self.swath / 2
