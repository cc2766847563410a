"""The outcome of a run, and its status while it goes on."""

from enum import StrEnum


class Outcome(StrEnum):
    """How a run ended, or that it is still running."""

    RUNNING = "running"
    COMPLETED = "completed"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    GROUNDED = "grounded"  # the hull touched the seabed
    HIT_WALL = "hit_wall"
    TETHER_OUT = "tether_out"
    TETHER_FOULED = "tether_fouled"  # the dive ended with the tether round something
    BATTERY_RESERVE = "battery_reserve"  # it turned for home to keep the reserve
    BATTERY_FLAT = "battery_flat"
    UNSTABLE = "unstable"  # MuJoCo gave a warning, so the physics cannot be trusted

    @property
    def exit_status(self) -> int:
        """The exit status of a process with this outcome: 0 if the run completed, otherwise 1."""
        return 0 if self is Outcome.COMPLETED else 1


class RunStatus:
    """A run's outcome, the message that explains it, and its progress. The first outcome stands."""

    def __init__(self) -> None:
        self.outcome, self.message, self.progress = Outcome.RUNNING, "", 0.0

    @property
    def running(self) -> bool:
        """Whether the run has yet to end."""
        return self.outcome is Outcome.RUNNING

    def end(self, outcome: Outcome, message: str) -> None:
        """End the run with this outcome and message, unless it has ended already."""
        if self.running:
            self.outcome, self.message = outcome, message

    def cancel(self) -> None:
        """End the run as cancelled, unless it has ended already."""
        self.end(Outcome.CANCELLED, "The run was interrupted.")

    def check_time(self, elapsed: float, limit: float) -> None:
        """End the run as timed out if `elapsed` has reached `limit`, both in s."""
        if elapsed >= limit:
            self.end(Outcome.TIMEOUT, f"The route was not finished within {limit:g} s.")
