"""The chance of a pass, and which inputs matter."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from rov_common.arrays import Array
from rov_sim.campaign.analysis.sample import Factor, Indices, Sample

CONFIDENCE = 0.95
PASSED = "passed"
_FALSE_ALARM = 0.01  # the chance that any input is named for a figure that none affects
_MOST_GROUPS, _LEAST_RUNS = 8, 5  # of an input's range, and in each of them
_DIGITS = 6  # a figure that varies only beyond these is constant, but for rounding


@dataclass(frozen=True)
class Chance:
    """The estimated chance of a pass, 0 to 1, with its 95 % confidence interval."""

    passes: int
    runs: int
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Effect:
    """How much one input affects one figure."""

    input: str
    share: float  # of the variance of the figure's ranks that this input alone explains
    p_value: float


def chance_of(passes: int, runs: int) -> Chance:
    """The chance of a pass, with Wilson's interval, which holds even if all runs pass, or none."""
    low, high = stats.binomtest(passes, runs).proportion_ci(CONFIDENCE, method="wilson")
    return Chance(passes, runs, passes / runs, float(low), float(high))


def groups_of(factor: Factor, most: int) -> Indices:
    """Each run's group by one input: a group for each value, or else `most` equally full ranges."""
    levels, groups = np.unique(factor.values, return_inverse=True)
    if len(levels) > most and not factor.labels:
        ranks = stats.rankdata(factor.values) - 0.5
        groups = np.unique(ranks * most // len(ranks), return_inverse=True)[1]
    return np.asarray(groups)


def _effect(factor: Factor, figure: Array) -> Effect | None:
    """By the Kruskal-Wallis test, which assumes neither a trend nor a shape of distribution."""
    count = len(figure)
    groups = groups_of(factor, min(max(count // _LEAST_RUNS, 2), _MOST_GROUPS))
    size = int(groups.max()) + 1
    if not 1 < size < count:
        return None
    parts = np.split(figure[np.argsort(groups)], np.cumsum(np.bincount(groups))[:-1])
    h, p_value = stats.kruskal(*parts)
    # Eta squared, less what chance alone would give.
    return Effect(factor.name, float((h - size + 1) / (count - size)), float(p_value))


def effects_on(figure: Array, factors: list[Factor]) -> list[Effect]:
    """The inputs' effects on a (runs,) figure that stand out from the noise, the largest first."""
    known = np.isfinite(figure)
    figure = (figure[known] / (np.abs(figure[known]).max() or 1.0)).round(_DIGITS)
    if np.ptp(figure) == 0:
        return []
    tried = [_effect(each._replace(values=each.values[known]), figure) for each in factors]
    found = [each for each in tried if each and each.p_value < _FALSE_ALARM / len(tried)]
    return sorted(found, key=lambda effect: -effect.share)


def effects_in(sample: Sample) -> dict[str, list[Effect]]:
    """The inputs' effects on passing and on each figure that any affects, by the figure's name."""
    factors = [each for each in sample.factors.values() if each.varies]
    figures = {PASSED: sample.passed.astype(float), **sample.figures}
    effects = {name: effects_on(figure, factors) for name, figure in figures.items()}
    return {name: found for name, found in effects.items() if found}
