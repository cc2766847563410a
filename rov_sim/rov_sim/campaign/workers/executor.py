"""What flies the runs, and the loop that keeps it busy."""

from collections import deque
from collections.abc import Iterator
from threading import Event
from typing import Protocol

from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.table import failure, row

_POLL = 0.1  # s between looks at Ctrl-C
_FURTHEST_AHEAD = 4096  # rows, held in memory until an earlier and slower run ends


class Executor(Protocol):
    """The interface of whatever flies a campaign's runs: a local pool, or a cluster."""

    def has_room(self) -> bool:
        """Whether the executor can take another run now."""

    def submit(self, index: int) -> None:
        """Start the run of this index."""

    def collect(self, timeout: float) -> list[tuple[int, bytes | None]]:
        """Wait up to `timeout` s for runs. Gives each one's index and row (None if it died)."""

    def close(self) -> None:
        """Abandon the runs in progress."""


def rows_in_order(
    executor: Executor, campaign: Campaign, first: int, stop: Event
) -> Iterator[bytes]:
    """Fly the runs from index `first` and yield their rows in order, until `stop` is set."""
    due = fresh = first
    ended: dict[int, bytes] = {}
    again: deque[int] = deque()
    lost_once: set[int] = set()
    while due < campaign.runs and not stop.is_set():
        while (again or fresh < min(campaign.runs, due + _FURTHEST_AHEAD)) and executor.has_room():
            if again:
                executor.submit(again.popleft())
            else:
                executor.submit(fresh)
                fresh += 1
        for index, line in executor.collect(_POLL):
            if line is not None:
                ended[index] = line
            elif index not in lost_once:
                # One death may be no fault of the run's, and should not change the table.
                lost_once.add(index)
                again.append(index)
            elif not stop.is_set():
                ended[index] = row(campaign, index, failure("Its worker process died, twice."))
        while due in ended:
            yield ended.pop(due)
            due += 1
