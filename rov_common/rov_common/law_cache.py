"""Compiled laws on disk. A file's name says all that is in it, so writers need no lock."""

import os
import pickle
import uuid
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import config
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

MAX_BYTES = 200_000_000


def folders() -> list[Path]:
    """The places for compiled laws, best first. All are read; the first that can be is written."""
    if config.CACHE_DIR:
        return [Path(config.CACHE_DIR, "rov_laws")]
    beside = Path(__file__).parent / "__pycache__"
    return [beside / "rov_laws", Path(user_cache_dir("numba", appauthor=False), "rov_laws")]


def load(name: str) -> Any:
    """What was saved under a name, or None if it is missing or damaged."""
    for folder in folders():
        with suppress(OSError, zlib.error, ImportError, AttributeError):
            value = pickle.loads(zlib.decompress((folder / name).read_bytes()))  # checksummed
            with suppress(OSError):
                os.utime(folder / name)
            return value
    return None


def save(name: str, value: object) -> None:
    """Keep a value for other processes, if there is anywhere to write it."""
    data = zlib.compress(dumps(value), level=1)
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            _trim(folder)
            draft = folder / f"{uuid.uuid4().hex}.draft"
            draft.write_bytes(data)
            draft.replace(folder / name)
            return


@cache
def _trim(folder: Path) -> None:
    """Once in a process, delete the files that have gone longest unused, down to `MAX_BYTES`."""
    files = []
    for path in folder.iterdir():
        with suppress(OSError):  # another process may be trimming too
            status = path.stat()
            files.append((status.st_mtime, status.st_size, path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        total += size
        if total > MAX_BYTES:
            with suppress(OSError):
                path.unlink()
