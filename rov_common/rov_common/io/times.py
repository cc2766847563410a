"""Dates and times as people write them, each with its zone."""

import re
from collections.abc import Mapping
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from rov_common.errors import InputError

_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d\d?)([-/.])(\d\d?)\2\d{2,4}\b")
# dateutil would read UTC+1 as an hour behind.
_UTC_BEFORE_OFFSET = re.compile(r"(UTC|GMT)\s*(?=[-+])", re.IGNORECASE)
_NO_DATE = datetime(1, 1, 1)


def _offset_only(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise InputError(f"{name} names several zones; write an offset, such as +01:00")
    return offset


def parse_time(text: str, day_first: bool | None = None) -> datetime:
    """Parse a date and time. The result has a zone only if the text gives one.

    `day_first` gives the order of a date that ends in its year. With None it is inferred, and an
    ambiguous date is refused.
    """
    day_first = _is_day_first({"": text}) if day_first is None else day_first
    try:
        time: datetime = parser.parse(
            _UTC_BEFORE_OFFSET.sub("", text.upper()),
            default=_NO_DATE,
            dayfirst=day_first and bool(_YEAR_LAST.search(text)),
            tzinfos=_offset_only,
        )
        time.utcoffset()
    except InputError:
        raise
    except (ValueError, OverflowError):
        time = _NO_DATE
    if not 1900 < time.year < 3000:
        raise InputError(f"{text[:40]!r} is not a date and time, such as 2027-06-01 08:00+01:00")
    return time


def parse_zone(text: str) -> tzinfo:
    """Parse a time zone: a name such as Europe/Oslo, or an offset from UTC."""
    try:
        zone = ZoneInfo(text) if "/" in text else parse_time(f"2000-01-01 00:00 {text}").tzinfo
    except (KeyError, OSError, ValueError):
        zone = None
    if zone is None:
        raise InputError(f"{text!r} is not a zone, such as Europe/Oslo, UTC or +01:00")
    return zone


def _is_day_first(texts: Mapping[str, str]) -> bool:
    """One order for all the dates that end in their year. With dots, the day is always first."""
    found = [(place, _YEAR_LAST.search(text)) for place, text in texts.items()]
    dates = [(place, date, int(date[1]), int(date[3])) for place, date in found if date]
    if any(first > 12 or date[2] == "." for _, date, first, _ in dates):
        return True
    if all(second <= 12 for *_, second in dates):
        for place, date, first, second in dates:
            if first != second:
                raise InputError(
                    f"{place}{date[0]} could have the day or the month first; write the year"
                    " first, as in 2027-06-01"
                )
    return False


def parse_series(texts: Mapping[str, str], zone: tzinfo | None) -> list[datetime]:
    """Parse times that must rise. Each text's key is the words that locate it in an error.

    `zone` is for those that have none.
    """
    day_first = _is_day_first(texts)
    times: list[datetime] = []
    for place, text in texts.items():
        try:
            time = parse_time(text, day_first)
        except InputError as error:
            raise InputError(f"{place}{error}") from None
        if not (time.tzinfo or zone):
            raise InputError(f"{place}{text} has no time zone; give it one, or set the key zone")
        time = time.replace(tzinfo=time.tzinfo or zone)
        if times and time.timestamp() <= times[-1].timestamp():
            time = time.replace(fold=1)  # the hour that comes twice as summer time ends
        if times and time.timestamp() <= times[-1].timestamp():
            raise InputError(f"{place}{text} is not after the row before")
        times.append(time)
    return times
