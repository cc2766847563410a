"""The track on disk while a run goes on, so that a recorder that is killed leaves it behind."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np

from rov_common.arrays import Array
from rov_sim.scoring.score import TRACK_COLUMNS

_COLUMNS = TRACK_COLUMNS[: TRACK_COLUMNS.index("yaw_rad") + 1]


class TrackJournal:
    """The file track_so_far.csv in a run folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "track_so_far.csv"
        self._rows = self._size = 0

    def extend(self, track: Array) -> None:
        """Add the rows that are new. What a failed call left half written, the next writes over."""
        text = io.BytesIO()
        header = "" if self._size else ",".join(_COLUMNS)
        rows = track[self._rows :, : len(_COLUMNS)]
        np.savetxt(text, rows, "%.4f", ",", header=header, comments="")
        with self._path.open("ab") as file:
            file.truncate(self._size)
            file.write(text.getvalue())
        self._rows, self._size = len(track), self._size + text.tell()

    def discard(self) -> None:
        """Delete the file, once the whole track has been written."""
        with suppress(OSError):
            self._path.unlink()
