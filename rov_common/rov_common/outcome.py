"""How a run stands."""

from enum import StrEnum


class Outcome(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    GROUNDED = "grounded"  # the hull touched the seabed
    HIT_WALL = "hit_wall"
    TETHER_OUT = "tether_out"
    BATTERY_FLAT = "battery_flat"
    UNSTABLE = "unstable"  # MuJoCo gave a warning, so the physics cannot be trusted

    @property
    def exit_status(self) -> int:
        return 0 if self is Outcome.COMPLETED else 1


class RunStatus:
    """A run's outcome and its cause. The first one stands."""

    def __init__(self) -> None:
        self.outcome, self.message, self.progress = Outcome.RUNNING, "", 0.0

    @property
    def running(self) -> bool:
        return self.outcome is Outcome.RUNNING

    def end(self, outcome: Outcome, message: str) -> None:
        if self.running:
            self.outcome, self.message = outcome, message

    def cancel(self) -> None:
        self.end(Outcome.CANCELLED, "The run was interrupted.")

    def check_time(self, elapsed: float, limit: float) -> None:
        if elapsed >= limit:
            self.end(Outcome.TIMEOUT, f"The route was not finished within {limit:g} s.")
