"""What a log holds, whatever its format, before bad fixes are dropped."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array

_PLAUSIBLE_DATES = (946_684_800, 4_102_444_800)  # the years 2000 and 2100, in Unix time


class Series(NamedTuple):
    time: Array  # (k,) s
    values: Array  # (k,), NaN where there is none

    def at(self, time: Array, period: float | None = None) -> Array | None:
        """Interpolated, the short way round if it has a `period`. None if it has no values."""
        known = np.flatnonzero(np.isfinite(self.time) & np.isfinite(self.values))
        if not len(known):
            return None
        known = known[np.argsort(self.time[known], kind="stable")]
        values = np.unwrap(self.values[known], period=period) if period else self.values[known]
        return np.asarray(np.interp(time, self.time[known], values))


ABSENT = Series(np.empty(0), np.empty(0))


@dataclass(frozen=True)
class Recording:
    time: Array  # (k,) s, of each fix
    fixes: Array  # (k, 2) longitude and latitude, or east and north
    geographic: bool
    z: Series  # m, up
    attitude: tuple[Series, Series, Series]  # roll, pitch and yaw in rad, after REP 103
    unix_offset: float = 0.0  # s to add to `time` for the date

    def date_at(self, time: float) -> datetime | None:
        """None for a clock that counts from the start of the log, or was never set."""
        unix = time + self.unix_offset
        earliest, latest = _PLAUSIBLE_DATES
        return datetime.fromtimestamp(unix, UTC) if earliest < unix < latest else None


def yaw_of_heading(heading: Array) -> Array:
    """From clockwise of north to anticlockwise of east, in rad."""
    return np.pi / 2 - heading
