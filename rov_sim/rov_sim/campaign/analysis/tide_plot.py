"""The go and no-go windows, drawn over the tide."""

import numpy as np
from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from rov_common.io.page import png
from rov_guidance.site.tide import Tide
from rov_sim.campaign.analysis.findings import Findings
from rov_sim.campaign.analysis.plots import LINE, cause_colours
from rov_sim.campaign.tide_sweep import table_zone

_POINTS = 2000
_DAY = 86400.0  # s: matplotlib's unit of time


def _last_job(findings: Findings) -> float:
    """Seconds from the last start until its last dive ended; zero if it had no plan."""
    figures, runs = findings.sample.figures, [*findings.starts.values()][-1]
    seconds = figures.get("end_s", figures.get("duration_s"))
    return 0.0 if seconds is None else float(np.nan_to_num(seconds[runs]).max())


def draw_windows(findings: Findings, tide: Tide) -> bytes:
    """A PNG of the tide and the share of runs that pass, shaded by go and no-go windows.

    Each start is shaded half-way to its neighbours. The curves go on for the last dive.
    """
    sample, zone = findings.sample, table_zone(tide)
    starts = np.array([time.timestamp() for time in findings.starts])
    half = np.diff(starts) / 2 if len(starts) > 1 else np.array([600.0])
    edges = np.r_[starts[0] - half[0], starts[:-1] + half, starts[-1] + half[-1]]
    end = max(edges[-1], starts[-1] + _last_job(findings))
    times = np.linspace(edges[0], end, _POINTS).clip(*tide.table.seconds[[0, -1]])
    height, east, north = tide.at(times - tide.start.timestamp()).T

    figure = Figure(figsize=(9, 6), layout="constrained")
    panels = level, stream, chance = figure.subplots(3, sharex=True)
    level.plot(times / _DAY, height, color=LINE)
    stream.plot(times / _DAY, np.hypot(east, north), color=LINE)
    passed = sample.passed
    shares = [passed[runs].mean() for runs in findings.starts.values()]
    chance.plot(starts / _DAY, shares, "o", color=LINE, ms=4)
    marks = []
    for label, marker, runs_marked in (
        ("passes with warnings", "x", passed & sample.warnings.warned()),
        ("passes needing infill", "+", sample.needed_infill),
    ):
        if runs_marked.any():
            shares = [runs_marked[runs].mean() or np.nan for runs in findings.starts.values()]
            marks += chance.plot(starts / _DAY, shares, marker, color="k", ms=8, label=label)
    chance.axhline(findings.campaign.go_threshold, color="0.3", ls="--", lw=0.8)
    level.set_ylabel("Height (m)")
    stream.set_ylabel("Tidal current (m/s)")
    chance.set(ylabel="Runs that pass", ylim=(-0.05, 1.05), xlim=(edges[0] / _DAY, end / _DAY))
    chance.set_xlabel(f"Start of the dive ({zone})")
    chance.yaxis.set_major_formatter(PercentFormatter(1))
    ticks = dates.AutoDateLocator(zone)  # type: ignore[no-untyped-call]
    labels = dates.ConciseDateFormatter(ticks, zone)  # type: ignore[no-untyped-call]
    chance.xaxis.set(major_locator=ticks, major_formatter=labels)

    colours, keys = dict(zip(sample.causes, cause_colours(sample), strict=True)), {}
    for window in findings.windows:
        ends = [window.first_start.timestamp(), window.last_start.timestamp()]
        span = edges[np.searchsorted(starts, ends) + np.arange(2)] / _DAY
        cause = "" if window.go else window.cause
        colour, alpha = colours[cause], 0.35 if cause else 1.0
        keys[cause] = Patch(color=colour, alpha=alpha, lw=0, label=cause or "go")
        for axes in panels:
            axes.axvspan(*span, color=colour, alpha=alpha, lw=0, zorder=0)
    figure.legend(
        handles=[*keys.values(), *marks], loc="outside upper left", ncols=4, frameon=False
    )
    return png(figure)
