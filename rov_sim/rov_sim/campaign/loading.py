"""From a campaign file to its bundle, refusing a bad one before anything is flown."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rov_common.errors import InputError, naming
from rov_common.io.files import find_file, read_yaml, user_path
from rov_common.io.output import write_files
from rov_common.io.overrides import parse_override
from rov_common.mission import read_mission, with_file
from rov_sim.campaign.bundle import CAMPAIGN_FILE, MISSION_FILE, Bundle, copies_of
from rov_sim.campaign.one_plan import with_one_plan
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.sweeps import START
from rov_sim.campaign.table import no_plan
from rov_sim.campaign.text import as_file, as_line
from rov_sim.campaign.tide_sweep import with_table_times
from rov_sim.campaign.workers.flying import without_folder
from rov_sim.scenario import Scenario

_MOST_TRIED = 200
_MOST_UNPLANNED = 8  # valid runs with no plan, after which the search for one with a plan ends


def load_bundle(name: str | Path, overrides: Sequence[str] = ()) -> Bundle:
    """Read a campaign with all its files. An override that is not its key is the mission's."""
    path = find_file("campaigns", name)
    source = f"{path} with --set" if overrides else path
    keys = read_yaml(path)
    with naming(source):
        keys = _with_paths_from(path.parent, keys)
        for key, value in map(parse_override, overrides):
            keys = _overridden(keys, key, value)

    # The sweep of a tide is the one part that cannot be checked until the mission is read.
    fixed = Campaign.parse({key: keys[key] for key in keys.keys() - {"vary"}}, source)
    with naming(source):
        packer = _Packer(find_file("missions", fixed.mission), fixed.set)
        vary = keys["vary"] if isinstance(keys.get("vary"), dict) else {}
        if not fixed.replan:
            packer.mission_keys = with_one_plan(packer.mission_keys, vary)
        elif packer.mission_keys.get("planned_for"):
            raise InputError(
                "replan: the mission's planned_for keeps its plan; say replan: false, or set"
                " planned_for to null"
            )
        if START in vary:
            keys["vary"] = {**vary, START: with_table_times(vary[START], packer.mission_keys)}
    campaign = Campaign.parse(keys, source)
    with naming(source), tempfile.TemporaryDirectory() as scratch:
        bundle = packer.pack(campaign)
        write_files(Path(scratch), {**bundle.files})
        first_valid_scenario(bundle, Path(scratch))
    return bundle


def first_valid_scenario(bundle: Bundle, folder: Path, *, flyable: bool = True) -> Scenario:
    """The first valid one of runs from all over the campaign, or else the first run's error.

    It has a plan if one of the first few has. Without `flyable`, only its keys are checked.
    """
    campaign, faults, unplanned = bundle.campaign, [], []
    shuffled = np.random.default_rng(0).permutation(campaign.runs)[:_MOST_TRIED]
    for index in dict.fromkeys([0, *shuffled.tolist()]):
        try:
            scenario = Scenario(bundle.mission(campaign.run(index), folder))
            return scenario.flyable() if flyable else scenario
        except InputError as error:
            faults.append(re.sub(f"^({MISSION_FILE}:|--set) ", "", str(error)))
            if no_plan(error):
                unplanned.append(scenario)
        if len(unplanned) == _MOST_UNPLANNED:
            break
    if unplanned:
        return unplanned[0]
    raise InputError(without_folder(faults[0], folder))


def _anchored(base: Path, key: str, value: Any) -> Any:
    """With any path that it names made absolute."""
    if key in ("mission", "vehicle") and isinstance(value, str):
        with naming(key):
            return str(find_file(f"{key}s", value, base).absolute())
    return with_file(key, value, lambda _, name: user_path(name, base).absolute())


def _with_paths_from(base: Path, keys: dict[str, Any]) -> dict[str, Any]:
    """Whatever has the wrong shape is left for the schema to refuse."""
    keys = {key: _anchored(base, key, value) for key, value in keys.items()}
    if isinstance(fixed := keys.get("set"), dict):
        keys["set"] = {key: _anchored(base, key, value) for key, value in fixed.items()}
    if isinstance(vary := keys.get("vary"), dict):
        keys["vary"] = {
            key: {**how, "values": [_anchored(base, key, value) for value in how["values"]]}
            if isinstance(how, dict) and isinstance(how.get("values"), list)
            else how
            for key, how in vary.items()
        }
    return keys


def _overridden(keys: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    if key in Campaign.model_fields:
        return keys | _with_paths_from(Path(), {key: value})
    section, _, inner = key.partition(".")
    if section not in ("set", "vary"):
        section, inner = "set", key
    fixed, vary = (keys.get(name) or {} for name in ("set", "vary"))
    if not isinstance(fixed, dict) or not isinstance(vary, dict):
        return keys
    # Fixing a key stops it from varying.
    keys = {**keys, "set": dict(fixed), "vary": dict(vary)}
    if section == "set" or value is None:
        keys["vary"].pop(inner, None)
    if section == "set" or value is not None:
        keys[section] |= _with_paths_from(Path(), {section: {inner: value}})[section]
    return keys


class _Packer:
    def __init__(self, mission: Path, fixed: dict[str, Any]) -> None:
        self._path = mission
        self._overrides = [f"{key}={as_line(value)}" for key, value in fixed.items()]
        self._files: dict[str, bytes] = {}
        self._names: dict[str, str] = {}  # of the copies, by their originals' paths
        self.mission_keys = self._read()

    def _read(self, *overrides: str) -> dict[str, Any]:
        keys = read_mission(self._path, [*self._overrides, *overrides])
        if isinstance(keys["vehicle"], dict):
            keys["vehicle"].pop("mesh", None)  # only for display
        return keys

    def pack(self, campaign: Campaign) -> Bundle:
        mission = {key: with_file(key, each, self._copy) for key, each in self.mission_keys.items()}
        keys = campaign.model_dump(exclude={"set", "repeats"}, exclude_none=True)
        for key, how in keys["vary"].items():
            if "values" in how:
                with naming(f"vary.{key}"):
                    how["values"] = [self._packed(key, value) for value in how["values"]]
        keys["mission"] = MISSION_FILE
        return Bundle({**self._files, MISSION_FILE: as_file(mission), CAMPAIGN_FILE: as_file(keys)})

    def _packed(self, key: str, value: Any) -> Any:
        if key != "vehicle":
            return with_file(key, value, self._copy)
        stem = self._free_stem(key, value if isinstance(value, str) else "given")
        self._files[f"{stem}.yaml"] = as_file(self._read(f"vehicle={as_line(value)}")["vehicle"])
        return f"{stem}.yaml"

    def _copy(self, section: str, name: str) -> str:
        if name not in self._names:
            copies = copies_of(section, Path(name), self._free_stem(section, name))
            self._files |= copies
            self._names[name] = next(iter(copies))
        return self._names[name]

    def _free_stem(self, section: str, name: str) -> str:
        """One that any file system takes, and that still tells the user which file it was."""
        plain = re.sub(r"[^a-z0-9_]+", "-", f"{section}-{Path(name).stem}".lower())[:60]
        taken = {each.partition(".")[0] for each in self._files}
        numbered = (f"{plain}-{n}" for n in range(2, len(taken) + 3))
        return plain if plain not in taken else next(each for each in numbered if each not in taken)
