"""What a dive was up against, in words for its report."""

from collections.abc import Sequence

from rov_guidance.navigation.suite import SENSORS
from rov_sim.mission import Mission
from rov_sim.output.retuning import Change


def _current(mission: Mission) -> str:
    current = mission.mean_current
    parts = ["{:.2f} east, {:.2f} north, {:.2f} up (m/s)".format(*current)] * any(current)
    if parts and (mission.tide or mission.current.profile):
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


def dive_facts(mission: Mission, changes: Sequence[Change]) -> list[tuple[str, str]]:
    vehicle, tide, tether, battery = mission.vehicle, mission.tide, mission.tether, mission.battery
    estimates = f"; these figures are estimates: {', '.join(vehicle.estimated)}"
    level = (
        f"{mission.target_altitude} m above the bed"
        if mission.target_altitude
        else f"{mission.target_depth} m"
    )
    facts = {
        "Vehicle": vehicle.name + estimates * bool(vehicle.estimated),
        "Flown at": f"{level} and {mission.cruise_speed:.2f} m/s",
        "Current": _current(mission),
        "Tide": tide and f"{tide.start_height:.2f} m at the start, {tide.start:%F %R %z}",
        "Navigation": _navigation(mission),
        "Tether": tether
        and "{:g} m, from {:g} m east and {:g} m north".format(tether.length, *tether.anchor),
        "Battery": battery and f"{battery.capacity_wh:g} Wh in {battery.cells} cells",
        "Faults": "; ".join(map(str, mission.faults)),
        "Retuned": "; ".join(map(str, {change.key: change for change in changes}.values()))
        + ". The values below are the last; changes.csv has them all." * bool(changes),
    }
    return [(label, text) for label, text in facts.items() if text]
