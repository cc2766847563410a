"""The keys of a campaign file, and the inputs that they give each run."""

import math
import zlib
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.io.schema import BadKeyError, Format, Schema
from rov_sim.campaign.sweeps import MOST_RUNS, is_time, read_number, read_time, swept, write_time

_RANDOM_RUNS = 200
_MOST_KEYS = 50


class Variation(Schema):
    """How one key of the mission varies between runs: a distribution, a list or a sweep."""

    uniform: tuple[Any, Any] | None = Field(
        None,
        description="Bounds of a uniform draw, as `[low, high]`: two numbers, two vectors or two"
        " times.",
    )
    normal: tuple[Any, Any] | None = Field(
        None,
        description="Parameters of a normal draw, as `[mean, standard deviation]`: two numbers or"
        " two vectors.",
    )
    values: list[Any] | None = Field(
        None,
        min_length=1,
        description="List of values to take in turn: numbers, words, vectors, files or sections.",
    )
    sweep: dict[str, str] | None = Field(
        None, description="Evenly spaced numbers or times to take in turn, as `{from, to, step}`."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("should have exactly one of uniform, normal, values and sweep")
        if self.uniform and (self._parameters[0] > self._parameters[1]).any():
            raise BadKeyError("uniform", "should be [low, high], but the first is the higher")
        if self.normal and (self._parameters[1] < 0).any():
            raise BadKeyError("normal", "the standard deviation should not be negative")
        try:
            _ = self.choices
        except BadKeyError as error:
            raise BadKeyError(f"sweep.{error.key}", str(error)) from None
        return self

    @cached_property
    def choices(self) -> list[Any]:
        """The values that are taken in turn; empty for a distribution."""
        return self.values or ([] if self.sweep is None else swept(self.sweep))

    @cached_property
    def _parameters(self) -> Array:
        """Of the distribution, (2,) or (2, n). Times are seconds after the first."""
        (key,) = self.model_fields_set
        first, second = pair = getattr(self, key)
        if self.uniform and is_time(first):
            span = read_time(key, str(second)) - read_time(key, first)
            return np.array([0.0, span.total_seconds()])
        if not any(isinstance(each, list) for each in pair):
            return np.array([read_number(key, each) for each in pair], float)
        if not all(isinstance(each, list) for each in pair) or len(first) != len(second):
            raise BadKeyError(key, "should be two numbers, or two vectors of the same length")
        return np.array([[read_number(key, part) for part in each] for each in pair], float)

    def draw(self, random: np.random.Generator) -> Any:
        """Draw one value from the distribution, as text, like every value read from a file."""
        drawn = (random.uniform if self.uniform else random.normal)(*self._parameters)
        if self.uniform and is_time(self.uniform[0]):
            start = read_time("uniform", self.uniform[0])
            return write_time(start + timedelta(seconds=int(drawn)))
        return np.asarray(drawn).astype(str).tolist()

    @cached_property
    def vector_length(self) -> int:
        """The length of the key's values if all are flat lists of one length, and otherwise 0."""
        values = self.choices or self.uniform or self.normal or ()
        lengths = {
            len(each) if isinstance(each, list) and all(isinstance(x, str) for x in each) else 0
            for each in values
        }
        return lengths.pop() if len(lengths) == 1 else 0


class Run(NamedTuple):
    """The inputs of one run: the value of each varied key, and its mission's seed."""

    inputs: dict[str, Any]
    seed: Any

    @property
    def changes(self) -> list[tuple[str, Any]]:
        """The run's (dotted key, value) changes to the mission, each section before its keys."""
        changes = {**self.inputs, "seed": self.seed}
        return sorted(changes.items(), key=lambda change: change[0].count("."))


class Campaign(Schema):
    """A campaign file: a mission, the keys of it that vary, and the number of runs."""

    format: Format = Field(1, description="Version of this file format.")
    mission: str = Field(
        "basic", description="Mission to fly: an example's name, or a path relative to this file."
    )
    runs: int = Field(
        0,
        ge=1,
        le=MOST_RUNS,
        description="Number of runs, one row each; by default `repeats` for each point of the"
        f" grid, or {_RANDOM_RUNS} with no grid.",
    )
    repeats: int = Field(
        1,
        ge=1,
        le=MOST_RUNS,
        description="Number of runs for each point of the grid, if `runs` is left out.",
    )
    seed: int = Field(
        0, ge=0, description="Random seed that fixes every run's draws, and its mission's `seed`."
    )
    set: dict[str, Any] = Field(
        default_factory=dict, description="Dotted keys of the mission, and their value in all runs."
    )
    vary: dict[str, Variation] = Field(
        default_factory=dict, description="Dotted keys of the mission, and how each one varies."
    )
    replan: bool = Field(
        True,
        description="Whether each run plans afresh, knowing its own day. With `false`, all fly"
        " [one plan](#one-plan-for-every-run).",
    )
    go_threshold: float = Field(
        0.95, gt=0, le=1, description="The share of its runs that must pass for a start to be go."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len(self.vary) > _MOST_KEYS:
            raise BadKeyError("vary", f"has {len(self.vary)} keys; the limit is {_MOST_KEYS}")
        if "seed" in self.set:
            raise BadKeyError("set.seed", "each run has its own; change the campaign's seed")
        size = self.grid_size
        is_counted = size > 1 or "repeats" in self.model_fields_set
        self._derive(runs=size * self.repeats if is_counted else _RANDOM_RUNS)
        if (needed := max(size, self.runs)) > MOST_RUNS:
            raise BadKeyError("vary", f"needs {needed:,} runs; the limit is {MOST_RUNS:,}")
        if self.runs < size:
            raise BadKeyError("runs", f"{self.runs:,} is fewer than the grid's {size:,} points")
        return self

    @property
    def grid_size(self) -> int:
        """The number of combinations of all the listed and swept values."""
        return math.prod(len(each.choices) or 1 for each in self.vary.values())

    @cached_property
    def _strides(self) -> dict[str, int]:
        """Runs between the changes of each key. The first changes fastest."""
        counts = [len(each.choices) or 1 for each in self.vary.values()]
        return {key: math.prod(counts[:place]) for place, key in enumerate(self.vary)}

    def value(self, index: int, key: str) -> Any:
        """The value that a varied key has in the run of this index."""
        variation = self.vary[key]
        if choices := variation.choices:
            return choices[index // self._strides[key] % len(choices)]
        return variation.draw(self._stream(index, key))

    def run(self, index: int) -> Run:
        """The inputs and the seed of the run of this index."""
        inputs = {key: self.value(index, key) for key in self.vary}
        return Run(inputs, inputs.get("seed", str(self._stream(index, "seed").integers(2**31))))

    def _stream(self, index: int, key: str) -> np.random.Generator:
        """One for each key, so that varying another leaves this one's draws as they were."""
        name = zlib.crc32(key.encode())
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(index, name)))
