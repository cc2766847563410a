"""The `tide` section of a mission: a table of heights and currents, and when the dive starts."""

import re
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from rov_common.arrays import Array
from rov_common.errors import InputError, naming
from rov_common.io.schema import BadKeyError, Number, Schema
from rov_common.io.tables import read_headings, read_table, read_text, spelled
from rov_common.io.times import parse_series, parse_time, parse_zone

MAX_ROWS = 100_000
MAX_CURRENT = 10.0  # m/s
_MAX_HEIGHT = 30.0  # m
_LONGEST_GAP = 13 * 3600  # s; a diurnal tide's high and low water are this far apart


_CLOCK = ("time", "date_time", "datetime", "timestamp")
_TIMES = [
    {"utc": spelled(_CLOCK, {"utc": 1, "gmt": 1})},
    {"time": spelled(_CLOCK, {"": 1, "local": 1})},
]
_HEIGHT = spelled(("height", "tide", "level"), {"m": 1, "cm": 0.01, "ft": 0.3048, "": 1})
_SPEEDS = ("speed", "current_speed", "current", "rate", "stream", "velocity")
_KNOTS = dict.fromkeys(("kn", "kt", "kts", "knots"), 1852 / 3600)
_CURRENT = {
    "speed": spelled(_SPEEDS, {"m_s": 1, "mps": 1, "cm_s": 0.01, **_KNOTS}),
    "direction": spelled(
        ("direction", "current_direction", "dir", "set", "stream_dir", "bearing"),
        dict.fromkeys(("deg", "degrees", "deg_t", "deg_true", "t", "true", ""), 1),
    ),
}
# Passing over such a column would rehearse a dive in still water.
_OF_A_CURRENT = re.compile(
    r"speed|current|stream|veloc|rate|flow|dir|(^|_)(set|kn|kts?|knots|c?m_s|mps)$"
)


class TideTable(NamedTuple):
    """The rows of a tide table, in order of time."""

    times: list[datetime]
    seconds: Array  # (k,) of Unix time
    values: Array  # (k, 3): the height, m, and the current east and north, m/s


def _table(times: list[datetime], height: Array, speed: Array, direction: Array) -> TideTable:
    if len(times) < 2:
        raise InputError("a tide needs at least two rows")
    seconds = np.array([time.timestamp() for time in times])
    faults = {
        f"the height is beyond ±{_MAX_HEIGHT:g} m": np.abs(height) > _MAX_HEIGHT,
        f"the speed is over {MAX_CURRENT:g} m/s": np.abs(speed) > MAX_CURRENT,
        "the speed is negative; the direction alone says which way it flows": speed < 0,
        "the next row is over 13 hours later": np.diff(seconds) > _LONGEST_GAP,
    }
    for cause, rows in faults.items():
        if rows.any():
            raise InputError(f"at {times[int(rows.argmax())]:%Y-%m-%d %H:%M} {cause}")
    way = np.radians(direction)
    values = np.column_stack([height, speed * np.sin(way), speed * np.cos(way)])
    seconds.flags.writeable = values.flags.writeable = False  # missions share a file's table
    return TideTable(times, seconds, values)


@lru_cache(maxsize=4)
def _read_file(path: Path, zone: str | None, _modified: int) -> TideTable:
    wanted = [{**times, "height": _HEIGHT} for times in _TIMES]
    rows = read_text(path, wanted, {"date": {"date": 1}}, most=MAX_ROWS)
    columns = read_table(path, {"height": _HEIGHT}, _CURRENT)
    with naming(path):
        if "speed" not in columns:
            headings = read_headings(path, {"height": _HEIGHT})
            if heading := next(filter(_OF_A_CURRENT.search, headings), None):
                raise InputError(
                    f"{heading}: a current needs a speed whose heading names its unit, such as"
                    " speed_m_s or speed_kn, and direction_deg"
                )
        if "speed" in columns and "direction" not in columns:
            raise InputError("beside the speed it needs a column called direction_deg")
        texts = {
            f"line {line}: ": f"{row.get('date', '')} {row.get('utc') or row.get('time')}".strip()
            for line, row in rows.items()
        }
        is_utc = any("utc" in row for row in rows.values())
        times = parse_series(texts, UTC if is_utc else parse_zone(zone) if zone else None)
        still = np.zeros(len(times))
        return _table(times, columns["height"], *(columns.get(key, still) for key in _CURRENT))


def _as_time(given: Any) -> Any:
    return parse_time(given) if isinstance(given, str) else given


class Tide(Schema):
    """The `tide` section of a mission: a table of heights and currents, and the dive's start."""

    file: str | None = Field(
        None, description="Path of a CSV table of the tide; see [Sea](sea.md#tide)."
    )
    rows: tuple[tuple[str, Number, Number, Number], ...] | None = Field(
        None,
        description="Tide table in place of `file`: rows of time, height (m), speed (m/s) and"
        " direction (degrees clockwise from north).",
    )
    zone: str | None = Field(
        None,
        description="Time zone of the times that name none, such as `Europe/Oslo`, `UTC` or"
        " `+01:00`.",
    )
    start: Annotated[datetime, BeforeValidator(_as_time)] = Field(
        datetime.min,
        description="Date and time at which the dive starts; by default the table's first row.",
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.file:
            self._settle(rows=None)  # a file wins, so that it can be set over an example's rows
        elif not self.rows:
            raise BadKeyError("file", "required, unless rows are given")
        try:
            zone = parse_zone(self.zone) if self.zone else None
        except InputError as error:
            raise BadKeyError("zone", str(error)) from None
        first, last = self.span
        self._derive(start=first)
        if self.start.tzinfo is None:
            if not zone and first.utcoffset() != last.utcoffset():
                raise BadKeyError("start", "needs its time zone, as the table has several")
            self._settle(start=self.start.replace(tzinfo=zone or first.tzinfo))
        if not first.timestamp() <= self.start.timestamp() <= last.timestamp():
            raise BadKeyError(
                "start", f"is outside the table, which runs from {first:%F %R%z} to {last:%F %R%z}"
            )
        return self

    @cached_property
    def table(self) -> TideTable:
        """The tide table, read from `file` or else from `rows`."""
        if self.file:
            path = Path(self.file)
            return _read_file(path, self.zone, path.stat().st_mtime_ns if path.is_file() else 0)
        rows = self.rows or ()
        texts = {f"row {number}: ": row[0] for number, row in enumerate(rows, 1)}
        times = parse_series(texts, parse_zone(self.zone) if self.zone else None)
        return _table(times, *np.array([row[1:] for row in rows]).T)

    @property
    def span(self) -> tuple[datetime, datetime]:
        """The times of the table's first and last rows."""
        return self.table.times[0], self.table.times[-1]

    @property
    def seconds_left(self) -> float:
        """The time from the dive's start to the table's end, s."""
        return float(self.table.seconds[-1] - self.start.timestamp())

    def at(self, seconds: Array) -> Array:
        """The height, m, and current east and north, m/s, as (k, 3), at `seconds` into the dive.

        The curve turns only at a row, so a table of high and low waters gives nearly a cosine.
        """
        return np.asarray(self._curve(np.minimum(seconds, self.seconds_left)))

    def lowest(self, seconds: float) -> float:
        """The least height, m, from the dive's start until so many seconds after it."""
        rows = self.table.seconds - self.start.timestamp()
        return float(self.at(np.append(rows, 0.0).clip(0.0, seconds))[:, 0].min())

    @cached_property
    def _curve(self) -> Any:
        from scipy.interpolate import PchipInterpolator  # slow to import

        times, values = self.table.seconds - self.start.timestamp(), self.table.values
        if len(values) > 2:
            # Mirrored about its ends, a table that starts at high water starts level.
            is_turning = np.all(np.diff(np.sign(np.diff(values[:, 0]))))
            if is_turning:
                times = np.r_[2 * times[0] - times[1], times, 2 * times[-1] - times[-2]]
                values = np.vstack([values[1], values, values[-2]])
        return PchipInterpolator(times, values)

    @cached_property
    def start_height(self) -> float:
        """The height of the tide at the dive's start, m."""
        return float(self.at(np.zeros(1))[0, 0])
