"""The operating envelope: where, in a plane of two inputs, the runs pass, and what stops them."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rov_common.arrays import Array
from rov_common.io.page import png
from rov_sim.campaign.analysis.plots import cause_colours, label_axis
from rov_sim.campaign.analysis.sample import DIRECTION, SPEED, VELOCITY, Factor, Indices, Sample

_NONE_TO_ALL = ["#a02838", "#f0b54a", "#1f7a9e"]
_MOST_LEVELS = 40  # of a grid, that each get a cell
_MOST_SECTORS, _RUNS_A_CELL = 16, 5


class Cells(NamedTuple):
    """The cells along one axis of the envelope plot."""

    of_run: Indices  # the index of each run's cell
    starts: Array  # each cell's lower edge, in the input's unit
    widths: Array


def planes(sample: Sample, ranked: list[str]) -> list[tuple[Factor, Factor]]:
    """The pairs of inputs to plot: the current's direction and speed, and the top two others."""
    factors = sample.factors
    axes = [name for name in dict.fromkeys([*ranked, *factors]) if factors[name].varies]
    found = []
    if {SPEED, DIRECTION} <= factors.keys() and not factors[SPEED].labels + factors[
        DIRECTION
    ].labels:
        found.append((factors[DIRECTION], factors[SPEED]))
        axes = [name for name in axes if name not in (DIRECTION, f"{VELOCITY}.0", f"{VELOCITY}.1")]
    if len(axes) > 1:
        first, second = (factor for name, factor in factors.items() if name in axes[:2])
        found.append((first, second))
    return found


def _cells(values: Array, count: int, *, is_compass: bool = False) -> Cells:
    """One for each value of a grid, and otherwise `count` of one width."""
    values = values % 360 if is_compass else values
    levels, of_run = np.unique(values, return_inverse=True)
    if len(levels) > _MOST_LEVELS:
        low, high = (0.0, 360.0) if is_compass else (levels[0], levels[-1])
        edges = np.linspace(low, high, count + 1)
        return Cells(np.digitize(values, edges[1:-1]), edges[:-1], np.diff(edges))
    if is_compass:
        width = min(np.diff(levels, append=levels[0] + 360).min(), 45.0)
        return Cells(of_run, levels - width / 2, np.full(len(levels), width))
    gaps = np.diff(levels) if len(levels) > 1 else [abs(levels[0]) / 5 or 0.1]
    edges = np.r_[
        levels[0] - gaps[0] / 2, (levels[:-1] + levels[1:]) / 2, levels[-1] + gaps[-1] / 2
    ]
    return Cells(of_run, edges[:-1], np.diff(edges))


def _as_compass(axes: Any, fastest: float) -> None:
    axes.set(theta_zero_location="N", theta_direction=-1, ylim=(0, fastest))
    axes.set_thetagrids(range(0, 360, 45), ["N", "NE", "E", "SE", "S", "SW", "W", "NW"])
    axes.set_rgrids([tick for tick in MaxNLocator(5).tick_values(0, fastest) if 0 < tick < fastest])
    axes.grid(alpha=0.4)
    axes.set_xlabel("Current: the way it flows, and its speed (m/s)")
    for label in axes.get_yticklabels():
        label.set_bbox({"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1})


def draw_envelope(sample: Sample, x: Factor, y: Factor) -> bytes:
    """A PNG of the share of runs that pass, and what stops the others, over two inputs."""
    is_polar = (x.name, y.name) == (DIRECTION, SPEED)
    side = min(max(round(math.sqrt(len(x.values) / _RUNS_A_CELL)), 3), _MOST_SECTORS)
    across = _cells(x.values, 4 * math.ceil(side / 4) if is_polar else side, is_compass=is_polar)
    up = _cells(y.values, side)
    counts = np.zeros((len(across.starts), len(up.starts), len(sample.causes)))
    np.add.at(counts, (across.of_run, up.of_run, sample.cause_of_run), 1)
    columns, rows = np.nonzero(counts.sum(axis=2))
    counts = counts[columns, rows]
    shares = counts[:, 0] / counts.sum(axis=1)
    counts[:, 0] = 0  # so that it is the largest only where all pass
    limits = counts.argmax(axis=1)

    figure = Figure(figsize=(9, 5.2))
    boxes = [(left, 0.29, 0.38, 0.58) for left in (0.09, 0.59)]
    left, right = (figure.add_axes(box, polar=is_polar) for box in boxes)
    scale, colours = math.radians(1) if is_polar else 1.0, cause_colours(sample)
    bottoms = np.maximum(up.starts[rows], 0 if is_polar else -math.inf)
    tops = (up.starts + up.widths)[rows]

    def paint(axes: Axes, title: str, fills: Any) -> None:
        starts, widths = scale * across.starts[columns], scale * across.widths[columns]
        axes.bar(starts, tops - bottoms, widths, bottoms, align="edge", color=fills)
        axes.set_title(title, fontweight="bold", pad=28 if is_polar else 8)
        if is_polar:
            _as_compass(axes, max(tops.max(), 0.01))
        else:
            axes.margins(0)
            label_axis(axes.xaxis, x)
            label_axis(axes.yaxis, y)

    shading = ScalarMappable(Normalize(0, 1), LinearSegmentedColormap.from_list("", _NONE_TO_ALL))
    paint(left, "Runs that pass", shading.to_rgba(shares))
    paint(right, "What stops the others", [colours[cause] for cause in limits])
    bar = figure.add_axes((0.12, 0.08, 0.32, 0.03))
    figure.colorbar(shading, bar, orientation="horizontal", format=PercentFormatter(1))
    keys = [
        Patch(color=colours[n], label=sample.causes[n] or "all pass") for n in np.unique(limits)
    ]
    figure.legend(handles=keys, loc="center", bbox_to_anchor=(0.75, 0.08), ncols=2, frameon=False)
    return png(figure)
