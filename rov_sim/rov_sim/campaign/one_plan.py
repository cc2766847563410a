"""`replan: false`: the mission that holds every run to one plan."""

from collections.abc import Collection
from typing import Any

from rov_common.errors import InputError, naming
from rov_common.mission import changed
from rov_guidance.dives.kept import PLAN_KEYS, PLANNER_READS
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario

# Loading the first of each pair changes the second, which must then be recorded too.
_CHANGES_TOO = {"target_altitude": "target_depth", "water_density": "vehicle"}
_NEEDS_A_PLAN = "replan: false needs a plan for the mission before anything is varied"


def with_one_plan(keys: dict[str, Any], varied: Collection[str]) -> dict[str, Any]:
    """A mission's keys with `planned_for`, so that changing the varied ones leaves its plan."""
    with naming(_NEEDS_A_PLAN):
        mission = Mission.parse(keys, "mission")
    for key in varied:
        if _is_of_the_plan(key, mission):
            raise InputError(
                f"vary.{key}: only the planner reads it, and with replan: false every run flies"
                " one plan; fix it under set, or say replan: true"
            )
    with naming(_NEEDS_A_PLAN):
        _ = Scenario(mission).job
    # Whole sections are recorded, as one key of a section can change what is derived in the rest.
    sections = {section for key in varied for section in changed({}, [(key, "any")])}
    sections |= {_CHANGES_TOO[key] for key in sections & _CHANGES_TOO.keys()}
    then = {key: keys.get(key) for key in sorted(sections & PLANNER_READS)}
    return {**keys, "planned_for": then | (keys.get("planned_for") or {})}


def _is_of_the_plan(key: str, mission: Mission) -> bool:
    if key == "swath_width":
        return not mission.sonar_model.radius  # a disc really sees that width
    return key.partition(".")[0] in (*PLAN_KEYS, "planned_for") or key.startswith("tether.anchor")
