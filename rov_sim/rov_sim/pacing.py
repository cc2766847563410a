"""Holding simulated time to a multiple of the wall clock."""

import math
import time
from collections.abc import Callable

_MOST_CATCH_UP = 0.25  # wall seconds; a longer stall is forgiven, not raced through


class Pacer:
    """Allows so many simulated seconds for each wall second. A factor of zero sets no limit."""

    def __init__(
        self,
        real_time_factor: float,
        control_period: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._clock = clock
        self._factor = real_time_factor
        self._period = control_period
        self._start = math.inf  # the wall time of simulated time zero, set by the first call

    def allowed_time(self, simulated: float) -> float:
        """The simulated time that the wall clock allows, given the time reached so far."""
        if self._factor == 0:
            return math.inf
        now = self._clock()
        on_schedule = now - simulated / self._factor
        if self._start == math.inf:
            self._start = on_schedule
        self._start = max(self._start, on_schedule - _MOST_CATCH_UP - self._period / self._factor)
        return (now - self._start) * self._factor
