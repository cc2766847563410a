"""What a campaign's start times take from the mission's tide table: their zone, and their span."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from rov_common.errors import InputError, naming
from rov_common.io.overrides import apply_overrides
from rov_common.io.times import parse_time, parse_zone
from rov_guidance.guidance.lanes import rough_duration
from rov_guidance.site.tide import Tide
from rov_sim.campaign.sweeps import START, write_time
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario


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
    try:
        return scenario.job.end
    except InputError:
        return rough_duration(scenario.mission, *scenario.ground(), scenario.tuning.cruise_speed)


def _last_start(keys: dict[str, Any], tide: Tide) -> datetime:
    first, end = (time.astimezone(UTC) for time in tide.span)
    start, last = first, end
    for _ in range(2):  # the dive's length depends a little on the height at which it starts
        mission = Mission.parse(apply_overrides(keys, [(START, write_time(start))]), "mission")
        start = last = min(last, end - timedelta(seconds=int(_duration(Scenario(mission))) + 1))
        if last < first:
            raise InputError("the tide table is shorter than the dive")
    return last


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
            first = sweep.get("from") or tide.span[0]
            last = sweep.get("to") or _last_start(mission_keys, tide)
            return {**how, "sweep": {**sweep, "from": written(first), "to": written(last)}}
        return {
            kind: list(map(written, times)) if isinstance(times, list) else times
            for kind, times in how.items()
        }
