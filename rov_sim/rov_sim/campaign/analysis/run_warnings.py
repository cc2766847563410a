"""The warnings of a campaign's runs, grouped into kinds that differ only in their figures."""

import json
import re
from array import array
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_KINDS = 64  # a bit each in a run's mask; the last stands for all later ones
_OTHERS = "Warnings of other kinds, which are in runs.csv."
_FIGURE = re.compile(r"(?<![\w.])(-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)", re.ASCII)


def _value(figure: str) -> float:
    return float(figure.replace(",", ""))


def listed(row: dict[str, str], column: str) -> list[Any]:
    """The list in a cell of runs.csv; empty if the run was not flown or the column is missing."""
    with suppress(KeyError, TypeError, ValueError):
        if isinstance(items := json.loads(row[column]), list):
            return items
    return []


@dataclass
class WarningKind:
    """Warnings with the same words, and the range of each figure in them."""

    number: int  # from 1, in the order first met
    words: tuple[str, ...]  # before, between and after the figures
    least: list[str]  # each figure, as it was written
    most: list[str]
    example: dict[str, str]  # the row of the first run to pass with it, or else the first with it

    @property
    def message(self) -> str:
        """The warning, with "least to most" in place of each figure that varies."""
        pairs = zip(self.least, self.most, strict=True)
        figures = [least if least == most else f"{least} to {most}" for least, most in pairs]
        return "".join(a + b for a, b in zip(self.words, [*figures, ""], strict=True))


class RunWarnings:
    """Which kinds of warning each run has. It keeps eight bytes a run, and at most 64 kinds."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[str, ...], WarningKind] = {}
        self._masks = array("Q")

    def add(self, row: dict[str, str]) -> None:
        """Take in the next run's row of runs.csv."""
        mask = 0
        for text in listed(row, "warnings"):
            parts = _FIGURE.split(str(text))
            words, figures = tuple(parts[::2]), parts[1::2]
            if words not in self._kinds and len(self._kinds) >= _MOST_KINDS - 1:
                words, figures = (_OTHERS,), []
            if words not in self._kinds:
                self._kinds[words] = WarningKind(len(self._kinds) + 1, words, figures, figures, row)
            kind = self._kinds[words]
            kind.least = [min(pair, key=_value) for pair in zip(kind.least, figures, strict=True)]
            kind.most = [max(pair, key=_value) for pair in zip(kind.most, figures, strict=True)]
            if kind.example["cause"] and not row["cause"]:
                kind.example = row
            mask |= 1 << (kind.number - 1)
        self._masks.append(mask)

    @property
    def kinds(self) -> list[WarningKind]:
        """The kinds, in the order of their numbers."""
        return list(self._kinds.values())

    def warned(self, kind: WarningKind | None = None) -> NDArray[np.bool_]:
        """A (runs,) mask of the runs that have this kind of warning; by default, any kind."""
        masks = np.frombuffer(self._masks, np.uint64)
        return np.asarray((masks & np.uint64(1 << (kind.number - 1)) if kind else masks) != 0)

    def count(self, runs: list[int]) -> dict[int, int]:
        """How many of these runs have each kind of warning, by its number, if any has."""
        masks = np.frombuffer(self._masks, np.uint64)[runs]
        bits = {kind.number: np.uint64(1 << (kind.number - 1)) for kind in self.kinds}
        counts = {number: int(np.count_nonzero(masks & bit)) for number, bit in bits.items()}
        return {number: count for number, count in counts.items() if count}
