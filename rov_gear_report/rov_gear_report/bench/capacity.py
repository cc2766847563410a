"""The largest load that keeps the wanted margin, found by running the bench again."""

import math

from rov_gear_report.bench.bench import Bench, DivergedError, RunFaults
from rov_gear_report.bench.metrics import NO_RATING, WANTED_MARGIN, Figure, Undefined, torque_margin

_CLOSE_ENOUGH = 0.05  # points of margin to spare
_MOST_TRIALS = 16


def _spare_margin(bench: Bench, load: float) -> float:
    """Points of margin beyond those wanted; minus infinity if the run does not count."""
    faults, limits = RunFaults(), bench.schema.limits
    blocks = bench.blocks(bench.steps_in(bench.motion.worst_span), faults, load)
    try:
        margins = [torque_margin(limits, rows) for rows in blocks]
    except DivergedError:
        return -math.inf
    if faults != RunFaults():
        return -math.inf
    return min(each for each in margins if not isinstance(each, Undefined)) - WANTED_MARGIN


def largest_load(bench: Bench, margin: Figure, faults: RunFaults) -> Figure:
    """The largest load on the output, N·m or N, that keeps the wanted torque margin.

    It has the sign of the schema's load, whose run gave `margin`. For a duty cycle it is the peak.

    The answer is always a load that was run and kept the margin. The margin is nearly straight in
    the load, so a secant kept within a bracket needs few trials.
    """
    rating, given = bench.schema.rating_at_input, bench.motion.peak_load
    if rating is None or isinstance(margin, Undefined):
        return NO_RATING
    sign = math.copysign(1, given or 1)
    ideal_slope = -100 / (rating * abs(bench.schema.gear_ratio))

    load, slope = abs(given), ideal_slope
    spare = margin - WANTED_MARGIN if faults == RunFaults() else -math.inf
    holds, fails = -math.inf, math.inf
    for _ in range(_MOST_TRIALS):
        holds, fails = (load, fails) if spare >= 0 else (holds, load)
        if fails == 0 or 0 <= spare <= _CLOSE_ENOUGH or holds > 0.9995 * fails:
            break
        trial = max(load + (_CLOSE_ENOUGH / 2 - spare) / slope, 0.0)
        if not holds < trial < fails:
            trial = (max(holds, 0) + fails) / 2
        result = _spare_margin(bench, sign * trial)
        secant = (result - spare) / (trial - load)
        # Where something else sets the peak, the margin is flat and a secant would fly off.
        slope = secant if -math.inf < secant < ideal_slope / 4 else ideal_slope
        load, spare = trial, result
    holds = load if spare >= 0 else holds
    if holds < 0:
        return Undefined(f"the margin is under {WANTED_MARGIN:g} % even with no load")
    return sign * holds
