"""What a dive was up against, in words for its report."""

from collections.abc import Sequence

from rov_common.vectors import Vec3
from rov_guidance.navigation.suite import SENSORS
from rov_sim.mission import Mission
from rov_sim.output.retuning import Change
from rov_sim.scoring.result import Result


def _current(mean: Vec3, mission: Mission) -> str:
    parts = []
    if any(mean):
        parts.append("{:.2f} east, {:.2f} north, {:.2f} up (m/s)".format(*mean))
        if mission.tide or mission.current.profile:
            parts[0] += " at the working depth, half-way through"
    if gusts := mission.current.gusts:
        parts.append(f"gusts of {gusts.speed:g} m/s that last {gusts.time_constant:g} s")
    return "; ".join(parts) or "None"


def _navigation(mission: Mission) -> str:
    if not mission.navigation:
        return "Perfect"
    fitted = (
        name for name, each in zip(SENSORS, mission.navigation.sensors, strict=True) if each.rate
    )
    return f"A Kalman filter on {', '.join(fitted)}; seed {mission.seed}"


def _retuned(changes: Sequence[Change]) -> str:
    if not changes:
        return ""
    last_of_each = "; ".join(map(str, {change.key: change for change in changes}.values()))
    return f"{last_of_each}. The values below are the last; changes.csv has them all."


def dive_facts(result: Result, changes: Sequence[Change]) -> list[tuple[str, str]]:
    """Labelled phrases on a run's vehicle, water, equipment, faults and changes of gain."""
    mission, anchor = result.mission, result.scenario.anchor
    vehicle, tide, tether, battery = mission.vehicle, mission.tide, mission.tether, mission.battery
    named = vehicle.name
    if vehicle.estimated:
        named += f"; these figures are estimates: {', '.join(vehicle.estimated)}"
    level = (
        f"{mission.target_altitude} m above the bed"
        if mission.target_altitude
        else f"{mission.target_depth} m"
    )
    facts = {
        "Vehicle": named,
        "Flown at": f"{level} and {mission.cruise_speed:.2f} m/s",
        "Current": _current(result.scenario.mean_current, mission),
        "Tide": tide and f"{tide.start_height:.2f} m at the start, {tide.start:%F %R %z}",
        "Navigation": _navigation(mission),
        "Tether": tether
        and f"{tether.length:g} m, from {anchor[0]:g} m east and {anchor[1]:g} m north",
        "Battery": battery and f"{battery.capacity_wh:g} Wh in {battery.cells} cells",
        "Faults": "; ".join(map(str, mission.faults)),
        "Retuned": _retuned(changes),
    }
    return [(label, text) for label, text in facts.items() if text]
