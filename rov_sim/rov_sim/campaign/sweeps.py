"""Even sweeps over numbers and times."""

import re
from datetime import datetime, timedelta
from decimal import Decimal

from rov_common.io.schema import LARGEST, SMALLEST, BadKeyError, refuse_unknown

MOST_RUNS = 100_000
START = "tide.start"

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_DURATION = re.compile(r"(\d*\.?\d+) *(s|(?:sec|second|min|minute|hr|hour|day)s?|h|d)?")
_TIME = re.compile(r"\d{4}-\d\d-\d\d")


def is_time(value: object) -> bool:
    """Whether a value is text that starts with a date, such as 2027-06-01."""
    return isinstance(value, str) and bool(_TIME.match(value))


def read_time(key: str, text: str) -> datetime:
    """Parse an ISO 8601 time that has its zone, or raise a `BadKeyError` for `key`."""
    try:
        if (time := datetime.fromisoformat(text)).tzinfo:
            return time
    except ValueError:
        pass
    example = "2027-06-01T08:00+01:00"
    raise BadKeyError(key, f"should be a time with its zone, such as {example}, not {text!r}")


def write_time(time: datetime) -> str:
    """A time as ISO 8601 text, with its seconds only if they are not zero."""
    return time.isoformat(timespec="auto" if time.second or time.microsecond else "minutes")


def read_step(text: str) -> timedelta:
    """Parse a sweep's step of time, such as 900, 30 min or 2 h. A bare number is seconds."""
    if match := _DURATION.fullmatch(text.strip().lower()):
        seconds = float(match[1]) * _SECONDS_IN[(match[2] or "s")[0]]
        if 1 <= seconds <= LARGEST:
            return timedelta(seconds=seconds)
    raise BadKeyError(
        "step", f"should be a second or more, such as 900, 30 min or 2 h, not {text!r}"
    )


def read_number(key: str, text: object) -> Decimal:
    """Parse a number as a decimal, so that three steps of 0.1 make 0.3. Errors name `key`."""
    try:
        if isinstance(text, str) and abs(number := Decimal(text)) <= LARGEST:
            return number
    except ArithmeticError:
        pass
    raise BadKeyError(key, f"should be a number such as 1.5, with no unit, not {text!r}")


def _count(steps: Decimal | float) -> int:
    if steps < 0:
        raise BadKeyError("to", "is never reached: the steps lead away from it")
    if steps >= MOST_RUNS:
        raise BadKeyError("step", f"makes {int(steps) + 1:,} values; the limit is {MOST_RUNS:,}")
    return int(steps) + 1


def swept(sweep: dict[str, str]) -> list[str]:
    """A sweep's values as text: from `from` by `step`, and as far as `to` if a step lands on it."""
    refuse_unknown(sweep, ("from", "to", "step"))
    for key in ("step", "from", "to"):
        if key not in sweep:
            raise BadKeyError(key, "required, but missing")
    if is_time(sweep["from"]):
        start, end = (read_time(key, sweep[key]) for key in ("from", "to"))
        interval = read_step(sweep["step"])
        return [write_time(start + n * interval) for n in range(_count((end - start) / interval))]
    first, last, step = (read_number(key, sweep[key]) for key in ("from", "to", "step"))
    if abs(step) < SMALLEST:
        raise BadKeyError("step", f"should be at least {SMALLEST:g}, not {step}")
    return [f"{(first + n * step).normalize():f}" for n in range(_count((last - first) / step))]
