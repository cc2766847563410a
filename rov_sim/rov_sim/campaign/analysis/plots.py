"""Plots of a campaign: the chance against each input, and the windows over a tide."""

import itertools
import math
import textwrap

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from rov_common.io.page import BLUE, GREY, MINT, ORANGE, PURPLE, RED, SLATE, png
from rov_sim.campaign.analysis.sample import Factor, Sample
from rov_sim.campaign.analysis.statistics import PASSED, chance_of, groups_of

LINE, GO = BLUE, MINT
_NO_GO = (RED, ORANGE, PURPLE, SLATE, "#c98bb9", "#8c6d31", GREY, "#d9cf3c", "#7a1f2b", "#6fa8dc")
_MOST_PANELS, _PANELS_A_ROW = 6, 3
_MOST_GROUPS, _MOST_LABELS, _MOST_POINTS = 12, 20, 2000


def cause_colours(sample: Sample) -> list[str]:
    """A colour for each of `sample.causes`, in their order."""
    return [GO, *itertools.islice(itertools.cycle(_NO_GO), len(sample.causes) - 1)]


def label_axis(axis: Axis, factor: Factor) -> None:
    """Label a plot's axis with an input's name, unit and labels, none of them read as TeX."""
    axis.set_label_text("\n".join(filter(None, [factor.name, factor.unit])), parse_math=False)
    if 0 < len(factor.labels) <= _MOST_LABELS:
        names = [each.removeprefix("vehicle-").removesuffix(".yaml") for each in factor.labels]
        labels = [textwrap.fill(name, 16, max_lines=3, placeholder="…") for name in names]
        axis.set_ticks(range(len(labels)), labels, parse_math=False, fontsize=8)


def draw_responses(sample: Sample, figure_name: str, factors: list[Factor]) -> bytes:
    """A PNG with a panel for each input: the chance of a pass, or a figure of each run."""
    factors = factors[:_MOST_PANELS]
    across = min(len(factors), _PANELS_A_ROW)
    down = math.ceil(len(factors) / across)
    figure = Figure(figsize=(9, 0.4 + 2.7 * down), layout="constrained")
    panels = figure.subplots(down, across, sharey=True, squeeze=False)
    for axes, factor in itertools.zip_longest(panels.flat, factors):
        if factor is None:
            axes.remove()
            continue
        if figure_name == PASSED:
            groups = groups_of(factor, _MOST_GROUPS)
            runs, passes = np.bincount(groups), np.bincount(groups, sample.passed)
            chances = [chance_of(int(k), int(n)) for k, n in zip(passes, runs, strict=True)]
            places = np.bincount(groups, factor.values) / runs
            lows, highs = zip(*((each.low, each.high) for each in chances), strict=True)
            axes.vlines(places, lows, highs, color=LINE, alpha=0.4, lw=3)
            axes.plot(places, passes / runs, "o" if factor.labels else "o-", color=LINE, ms=4)
            axes.set_ylim(-0.03, 1.03)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        else:
            shown = np.random.default_rng(0).permutation(len(factor.values))[:_MOST_POINTS]
            values = sample.figures[figure_name][shown]
            axes.plot(factor.values[shown], values, ".", color=LINE, alpha=0.5, ms=4)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(x=0.3 if factor.labels else 0.05)
        label_axis(axes.xaxis, factor)
    title = "Chance of a pass" if figure_name == PASSED else figure_name
    figure.suptitle(title, x=0.07, ha="left", fontweight="bold")
    return png(figure)
