"""Between a run's status and its message."""

from rov_common.nodes.messages import world_header
from rov_common.outcome import Outcome, RunStatus
from rov_interfaces.msg import Status


def status_message(status: RunStatus, time_ns: int) -> Status:
    """A run's outcome, message and progress as a message, stamped in ns."""
    return Status(
        header=world_header(time_ns),
        outcome=status.outcome.value,
        message=status.message,
        progress=status.progress,
    )


def read_outcome(status: Status) -> Outcome | None:
    """The outcome of a terminal status. A word that is not one of ours counts as cancelling."""
    if status.outcome in ("", Outcome.RUNNING):
        return None
    return Outcome(status.outcome) if status.outcome in set(Outcome) else Outcome.CANCELLED
