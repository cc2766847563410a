"""Writing results: into a folder that holds no earlier ones, and each file whole."""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from rov_common.errors import InputError, UnwrittenError
from rov_common.io.files import user_path

DEFAULT_ROOT = Path("runs")


def claim_folder(out: Path | None, label: str, first_file: str, *, inside: bool = False) -> Path:
    """Take a folder for new results, by creating `first_file` in it, empty.

    It is `out` itself if that is new or empty. Otherwise, or if `inside`, it is a folder in `out`
    that is named by the time and by the stem of `label`.
    """
    root = user_path(out or DEFAULT_ROOT)
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{Path(label).stem[:60]}"
    dated = (root / (f"{stem}-{n}" if n > 1 else stem) for n in itertools.count(1))
    candidates = itertools.chain([root] if out and not inside else [], dated)
    try:
        root.mkdir(parents=True, exist_ok=True)
        return next(folder for folder in candidates if _take(folder, first_file)).absolute()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{root}: cannot hold the results: {cause}") from None


def _take(folder: Path, first_file: str) -> bool:
    # Creating the file exclusively settles a race between two runs.
    with suppress(FileExistsError):
        folder.mkdir(exist_ok=True)
        if not any(folder.iterdir()):
            (folder / first_file).touch(exist_ok=False)
            return True
    return False


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for writing, such that it appears at `path` whole or not at all."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UnwrittenError(f"{path}: cannot be written: {error.strerror}") from None


def to_json(keys: dict[str, Any]) -> str:
    """Indented JSON text of `keys`, with dataclasses as objects. NaN and infinity are refused."""
    return json.dumps(keys, indent=2, allow_nan=False, ensure_ascii=False, default=asdict) + "\n"


def write_files(folder: Path, files: dict[str, str | bytes]) -> None:
    """Write files into `folder` by name, each whole and in the order given."""
    for name, content in files.items():
        with replacing(folder / name) as file:
            file.write(content.encode() if isinstance(content, str) else content)
