"""A campaign's folder: finding one to carry on or taking a new one, and adding rows to it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock

from rov_common.errors import InputError, RovError
from rov_common.io.files import read_bytes, user_path
from rov_common.io.output import DEFAULT_ROOT, claim_folder, to_json, write_files
from rov_sim.campaign.bundle import CAMPAIGN_FILE, LARGEST_FILE, Bundle
from rov_sim.campaign.table import TABLE_FILE, header

SUMMARY_FILE = "summary.json"
_MANIFEST, _LOCK = "manifest.json", ".lock"


def _read_json(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    with suppress(OSError, ValueError):
        if isinstance(keys := json.loads(path.read_bytes()), dict):
            return keys
    return {}


def is_campaign(folder: Path) -> bool:
    return "digest" in _read_json(folder / _MANIFEST)


def is_finished(folder: Path) -> bool:
    return bool(_read_json(folder / SUMMARY_FILE).get("finished"))


def read_bundle(folder: Path) -> Bundle:
    manifest = _read_json(folder / _MANIFEST)
    names = [Path(str(name)).name for name in manifest.get("files", ())]
    bundle = Bundle({name: read_bytes(folder / name, LARGEST_FILE) for name in names})
    if bundle.digest != manifest.get("digest"):
        raise InputError(
            f"{folder}: its files or ROV Survey have changed since it began;"
            f" start afresh with: rov campaign {folder / CAMPAIGN_FILE}"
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
    manifest = to_json({"digest": bundle.digest, "files": list(bundle.files)})
    table = header(bundle.campaign)
    write_files(folder, {**bundle.files, TABLE_FILE: table, _MANIFEST: manifest})
    return folder


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its holder ends, however it ends."""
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


def count_whole_rows(folder: Path, bundle: Bundle) -> int:
    """And cut off the last one, if a kill left it half written."""
    path, count = folder / TABLE_FILE, 0
    edited = f"{path}: line {{}} has been edited; delete the file to fly every run again"
    with _writing(path):
        if not path.exists():
            write_files(folder, {TABLE_FILE: header(bundle.campaign)})
        with path.open("r+b") as file:
            if file.readline() != header(bundle.campaign):
                raise InputError(edited.format(1))
            while (line := file.readline()).endswith(b"\n"):
                if not line.startswith(b"%d," % count) or count == bundle.campaign.runs:
                    raise InputError(edited.format(count + 2))
                count += 1
            if line:
                file.truncate(file.tell() - len(line))
    return count


def append_row(folder: Path, line: bytes) -> None:
    with _writing(folder / TABLE_FILE), (folder / TABLE_FILE).open("ab") as file:
        file.write(line)
