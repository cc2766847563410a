"""What a campaign's start times take from the mission's tide table: their zone, and their span."""

from bisect import bisect_left
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from rov_common.errors import InputError, naming
from rov_common.io.overrides import apply_overrides
from rov_common.io.schema import BadKeyError
from rov_common.io.times import parse_time, parse_zone
from rov_guidance.guidance.lanes import rough_duration
from rov_guidance.site.tide import Tide
from rov_sim.campaign.sweeps import START, read_step, write_time
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario

_MOST_STRIDES = 50  # in the search for the last start, each of which plans a job


def table_zone(tide: Tide) -> tzinfo | None:
    """The time zone in which a tide's table is written."""
    return parse_zone(tide.zone) if tide.zone else tide.span[0].tzinfo


def in_table_zone(time: datetime, tide: Tide) -> datetime:
    """A time in the table's zone, as a fixed offset that compares rightly when clocks change."""
    zone = table_zone(tide)
    local = time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()), fold=0)


def _duration(scenario: Scenario) -> float:
    """Seconds. At a start with too little water there is no plan, though there is at others."""
    with suppress(InputError):
        return scenario.job.end
    with suppress(InputError):
        return rough_duration(scenario.mission, *scenario.ground(), scenario.tuning.cruise_speed)
    return 0.0


def _last_start(keys: dict[str, Any], tide: Tide, first: datetime, step: timedelta) -> datetime:
    """The last step at which the dives end within the table.

    The search goes backwards: a job can be slow at one start and quick at a later one.
    """
    first, end = first.astimezone(UTC), tide.span[1].astimezone(UTC)

    def overruns(count: int) -> bool:
        start = first + count * step
        mission = Mission.parse(apply_overrides(keys, [(START, write_time(start))]), "mission")
        return _duration(Scenario(mission)) >= (end - start).total_seconds()

    last = max((end - first) // step, 0)
    stride = last // _MOST_STRIDES + 1
    for count in [*range(last, 0, -stride), 0]:
        if not overruns(count):
            between = range(count + 1, min(count + stride, last + 1))
            return first + (count + bisect_left(between, True, key=overruns)) * step
    raise InputError("the tide table is shorter than the dive")


def with_table_times(how: Any, mission_keys: dict[str, Any]) -> Any:
    """How `tide.start` varies, with a zone for each time, and with both ends of a sweep."""
    if not isinstance(how, dict):
        return how  # the schema will say what is wrong with it
    if not isinstance(section := mission_keys.get("tide"), dict):
        raise InputError(f"vary.{START}: the mission has no tide")
    tide = Tide.parse({**section, "start": None}, "tide")

    def written(time: Any) -> str:
        time = time if isinstance(time, datetime) else parse_time(str(time))
        return write_time(in_table_zone(time, tide))

    with naming(f"vary.{START}"):
        if isinstance(sweep := how.get("sweep"), dict):
            first, last = written(sweep.get("from") or tide.span[0]), sweep.get("to")
            try:
                step = read_step(str(sweep.get("step")))
            except BadKeyError:  # the schema will say so
                last = last or first
            last = last or _last_start(mission_keys, tide, parse_time(first), step)
            return {**how, "sweep": {**sweep, "from": first, "to": written(last)}}
        return {
            kind: list(map(written, times)) if isinstance(times, list) else times
            for kind, times in how.items()
        }
