"""The gains that the nodes used, and the changes made to them during a run."""

from collections.abc import Sequence
from typing import NamedTuple

from rov_guidance.control.settings import ControllerSettings, GuidanceGains
from rov_sim.mission import Mission

_KEYS = {
    *(f"controller.{key}" for key in ControllerSettings.model_fields),
    *GuidanceGains.model_fields,
}


class Change(NamedTuple):
    time_s: float
    key: str
    old: float
    new: float

    def __str__(self) -> str:
        return f"{self.key} from {self.old:.4g} to {self.new:.4g} at {self.time_s:.1f} s"


def put_gain(mission: Mission, key: str, value: float) -> float:
    """Write it into the mission, and give the value before. Any other key is passed over."""
    if key not in _KEYS:
        return value
    section, _, name = key.rpartition(".")
    owner = mission.controller if section else mission
    old: float = getattr(owner, name)
    setattr(owner, name, value)
    return old


def changes_csv(changes: Sequence[Change]) -> str:
    rows = (f"{time:.4f},{key},{old!r},{new!r}" for time, key, old, new in changes)
    return "\n".join([",".join(Change._fields), *rows]) + "\n"
