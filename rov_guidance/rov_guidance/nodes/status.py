"""A run's standing as a message."""

from rov_common.nodes.messages import world_header
from rov_common.outcome import Outcome, RunStatus
from rov_interfaces.msg import Status


def status_message(standing: RunStatus, time_ns: int) -> Status:
    return Status(
        header=world_header(time_ns),
        outcome=standing.outcome.value,
        message=standing.message,
        progress=standing.progress,
    )


def read_outcome(status: Status) -> Outcome | None:
    """The outcome of a terminal status. A word that is not one of ours counts as cancelling."""
    if status.outcome in ("", Outcome.RUNNING):
        return None
    return Outcome(status.outcome) if status.outcome in set(Outcome) else Outcome.CANCELLED
