"""A campaign's folder: finding one to carry on or taking a new one, and adding rows to it."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import filelock

from rov_common.errors import InputError, RovError
from rov_common.io.files import read_bytes, user_path
from rov_common.io.output import DEFAULT_ROOT, claim_folder, to_json, write_files
from rov_sim.campaign.bundle import CAMPAIGN_FILE, LARGEST_FILE, Bundle
from rov_sim.campaign.table import TABLE_FILE, header

SUMMARY_FILE = "summary.json"
_MANIFEST, _LOCK = "manifest.json", ".lock"
_EDITED = "line {} has been edited; delete the file to fly every run again"
# The manifests of 0.1.0 do not name their program. This is its digest.
_RELEASE_0_1_0 = "079fcd5c472241a4b8c8c7c4317fcfe880af1aefd345eee499ed040deab43a2c"


def _read_json(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    with suppress(OSError, ValueError):
        if isinstance(keys := json.loads(path.read_bytes()), dict):
            return keys
    return {}


def is_campaign(folder: Path) -> bool:
    """Whether a campaign has been begun in this folder."""
    return "digest" in _read_json(folder / _MANIFEST)


def is_finished(folder: Path) -> bool:
    """Whether the folder's campaign has flown every run and written its report."""
    return bool(_read_json(folder / SUMMARY_FILE).get("finished"))


def command_to_repeat(folder: Path) -> str:
    """The shell command that flies a folder's campaign from its start, into a new folder."""
    return shlex.join(["rov", "campaign", str(folder / CAMPAIGN_FILE)])


def read_bundle(folder: Path) -> Bundle:
    """The bundle of a folder that any version began. It refuses copies that were edited."""
    manifest = _read_json(folder / _MANIFEST)
    names = [Path(str(name)).name for name in manifest.get("files", ())]
    files = {name: read_bytes(folder / name, LARGEST_FILE) for name in names}
    bundle = Bundle(files, str(manifest.get("program", _RELEASE_0_1_0)))
    if bundle.digest != manifest.get("digest"):
        raise InputError(
            f"{folder}: its files have changed since it began;"
            f" start afresh with: {command_to_repeat(folder)}"
        )
    return bundle


def folder_for(bundle: Bundle, name: str, out: Path | None) -> Path:
    """Where this same campaign was left unfinished, in or under `out`, or else a new folder."""
    root = user_path(out or DEFAULT_ROOT)
    for folder in [root, *sorted(path.parent for path in root.glob(f"*/{_MANIFEST}"))]:
        is_same = _read_json(folder / _MANIFEST).get("digest") == bundle.digest
        if is_same and not is_finished(folder):
            read_bundle(folder)  # refuses copies that have been edited
            return folder.absolute()
    folder = claim_folder(out, name, CAMPAIGN_FILE)
    manifest = to_json(
        {"digest": bundle.digest, "program": bundle.program, "files": list(bundle.files)}
    )
    table = header(bundle.campaign)
    write_files(folder, {**bundle.files, TABLE_FILE: table, _MANIFEST: manifest})
    return folder


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands out of a folder. The system frees the lock however its holder ends."""
    try:
        held = filelock.FileLock(folder / _LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"{folder}: this campaign is running already") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot hold the results: {error.strerror}") from None
    with held:
        yield


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RovError(f"{path}: cannot be written: {error.strerror}") from None


def _count_rows(file: BinaryIO, path: Path, runs: int) -> int:
    """The whole rows after the header, leaving the file at the end of the last."""
    count = 0
    while (line := file.readline()).endswith(b"\n"):
        if not line.startswith(b"%d," % count) or count == runs:
            raise InputError(f"{path}: {_EDITED.format(count + 2)}")
        count += 1
    file.seek(-len(line), os.SEEK_CUR)
    return count


def count_stored_rows(folder: Path, bundle: Bundle) -> int:
    """The whole rows that any version has left in runs.csv. It changes nothing."""
    path = folder / TABLE_FILE
    if not path.exists():
        return 0
    with path.open("rb") as file:
        if not {b"index", b"cause"} <= set(file.readline().split(b",")):
            raise InputError(f"{path}: {_EDITED.format(1)}")
        return _count_rows(file, path, bundle.campaign.runs)


def ready_table(folder: Path, bundle: Bundle) -> int:
    """Make runs.csv ready for more rows, cutting off a half-written one. Gives how many it has."""
    path = folder / TABLE_FILE
    with _writing(path):
        if not path.exists():
            write_files(folder, {TABLE_FILE: header(bundle.campaign)})
        with path.open("r+b") as file:
            if file.readline() != header(bundle.campaign):
                raise InputError(f"{path}: {_EDITED.format(1)}")
            count = _count_rows(file, path, bundle.campaign.runs)
            if file.tell() < path.stat().st_size:
                file.truncate()
    return count


def append_row(folder: Path, line: bytes) -> None:
    """Add one run's line to the folder's runs.csv."""
    with _writing(folder / TABLE_FILE), (folder / TABLE_FILE).open("ab") as file:
        file.write(line)
