"""The gains that the nodes used, and the changes made to them during a run."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from rov_guidance.control.settings import ControllerSettings, GuidanceGains
from rov_sim.mission import Mission

_CONTROLLER = "controller."
#: The dotted mission keys that can be changed under way.
TUNABLE_KEYS = {
    *(_CONTROLLER + key for key in ControllerSettings.model_fields),
    *GuidanceGains.model_fields,
}


class Change(NamedTuple):
    """One gain that was changed under way, as a row of changes.csv."""

    time_s: float
    key: str
    old: float
    new: float

    def __str__(self) -> str:
        return f"{self.key} from {self.old:.4g} to {self.new:.4g} at {self.time_s:.1f} s"


def gain_of(mission: Mission, key: str) -> float:
    """The value of one of `TUNABLE_KEYS`, in a mission whose derived values are written in."""
    return float(attrgetter(key)(mission))


def with_gain(mission: Mission, key: str, value: float) -> Mission:
    """A copy of a mission with one of `TUNABLE_KEYS` changed."""
    if key.startswith(_CONTROLLER):
        gains = mission.controller.unchecked_copy(**{key.removeprefix(_CONTROLLER): value})
        return mission.unchecked_copy(controller=gains)
    return mission.unchecked_copy(**{key: value})


def changes_csv(changes: Sequence[Change]) -> str:
    """The text of changes.csv."""
    rows = (f"{time:.4f},{key},{old!r},{new!r}" for time, key, old, new in changes)
    return "\n".join([",".join(Change._fields), *rows]) + "\n"
