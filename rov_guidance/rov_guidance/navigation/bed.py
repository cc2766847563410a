"""Following the height of the bed from an altimeter that is late."""

import math
from typing import NamedTuple

from rov_common.compiled import law

_BANDWIDTH = 1.5  # rad/s
_TREND_TIMEOUT = 2.0  # s, beyond the usual age of a sample, for which the trend is trusted


class Bed(NamedTuple):
    """The filtered height of the bed under the vehicle, and its trend."""

    height: float = math.nan  # m, world z
    rate: float = 0.0  # m/s, as the vehicle moves over it
    time: float = -math.inf  # s, of the last sample


@law
def sounded(last: Bed, height: float, time: float, usual_gap: float) -> Bed:
    """Update the bed with its height, m, at `time`, s, by a critically damped alpha-beta filter.

    `height` pairs the range with the depth of the same moment. With the present depth, the
    vehicle's own climb would feed back late, and it would oscillate.
    """
    gap = time - last.time
    if gap > usual_gap + _TREND_TIMEOUT:
        return Bed(height, 0.0, time)
    fade, expected = math.exp(-_BANDWIDTH * gap), last.height + last.rate * gap
    residual = height - expected
    rate = last.rate + (1.0 - fade) ** 2 * residual / gap
    return Bed(expected + (1.0 - fade**2) * residual, rate, time)


@law
def bed_height(bed: Bed, time: float, usual_age: float) -> float:
    """The bed's height, m, extrapolated to `time`, s; NaN once the altimeter's lock is lost."""
    age = time - bed.time
    return bed.height + bed.rate * age if age <= usual_age + _TREND_TIMEOUT else math.nan
