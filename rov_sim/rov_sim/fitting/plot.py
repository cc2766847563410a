"""The picture of a fit against its log."""

import numpy as np
from matplotlib.figure import Figure

from rov_common.io.page import BLUE, png
from rov_sim.fitting.log import RATE_UNITS, PoolLog
from rov_sim.fitting.solver import Solution
from rov_sim.fitting.verdicts import AxisFit


def draw_fit(log: PoolLog, solution: Solution, fits: list[AxisFit]) -> bytes:
    """A PNG of the logged and the predicted rate against time, for each logged axis."""
    logged = np.flatnonzero(log.logged)
    figure = Figure(figsize=(11, 0.8 + 1.6 * len(logged)), layout="constrained")
    panels = figure.subplots(len(logged), sharex=True, squeeze=False)[:, 0]
    for axes, axis in zip(panels, logged, strict=True):
        fit = fits[axis]
        predicted = np.where(log.follows_gap, np.nan, solution.predicted[:, axis])
        axes.plot(log.time, log.rates[:, axis], ".", color="0.6", markersize=3, label="Log")
        axes.plot(log.time, predicted, color=BLUE, linewidth=0.9, label="Fitted model")
        verdict = fit.reason or f"RMS error {fit.rms_error:.2g}, noise {fit.noise:.2g}"
        axes.set_title(f"{fit.axis.capitalize()}: {verdict}", loc="left", fontsize=10)
        axes.set_ylabel(RATE_UNITS[axis])
    panels[-1].set_xlabel("Time (s)")
    figure.legend(handles=panels[0].lines, loc="outside upper right", ncols=2, frameon=False)
    return png(figure)
