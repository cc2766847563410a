"""Running nodes in a process, and stopping it cleanly."""

import gc
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import rclpy
from rclpy.experimental import EventsExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from rov_common.compiled import announce_compilation
from rov_common.errors import InputError, RovError
from rov_common.interrupt import deferred_interrupts
from rov_common.nodes.base import BaseNode
from rov_common.nodes.deadline import exiting_after
from rov_common.nodes.loopback import avoid_shared_memory, stay_on_loopback
from rov_common.roles import LAUNCHER

_POLL = 0.05  # s between looks at the reasons to stop
_SHUTDOWN_LIMIT = 5  # s


@contextmanager
def ros_context(
    arguments: Sequence[str] | None, exit_status: Callable[[], int]
) -> Iterator[list[BaseNode]]:
    """Start ROS, and afterwards destroy the nodes that were put in the list.

    If ROS then hangs, the process ends with `exit_status()`, or with 1 after an error.
    """
    stay_on_loopback()
    avoid_shared_memory()
    # rclpy's own signal handler shuts the context down under running callbacks.
    try:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS did not start: {error}") from None
    nodes: list[BaseNode] = []
    status = 1
    try:
        yield nodes
        status = exit_status()
    finally:
        sys.stdout.flush()
        # Fast DDS 2.14 deadlocks here if it is just then hearing that another process has left.
        with exiting_after(_SHUTDOWN_LIMIT, status):
            for node in nodes:
                node.destroy_node()
            rclpy.shutdown()


def _prevent_pauses() -> None:
    """Do now what would otherwise hold up some callback for a tenth of a second."""
    # rclpy's logger inspects its caller, and the first time that looks through every module.
    inspect.getmodule(inspect.currentframe())
    # A full collection would walk all that the libraries have loaded.
    gc.freeze()


def spin(
    nodes: Sequence[BaseNode],
    interrupted: threading.Event,
    on_poll: Callable[[], object] = lambda: None,
) -> None:
    """Run the nodes until one sets its exit status, or until interrupted. Then close them."""
    executor, stop = EventsExecutor(), Future()

    # On a timer, as this executor overlooks a spin's timeout for as long as it has work.
    def poll() -> None:
        on_poll()
        if interrupted.is_set() or any(node.exit_status is not None for node in nodes):
            stop.set_result(None)

    nodes[0].every(_POLL, poll)
    for node in nodes:
        executor.add_node(node)
    with ExitStack() as cleanup:
        for node in reversed(nodes):
            cleanup.callback(node.close)
        cleanup.callback(executor.shutdown)
        # With no timeout at all, it busy-waits and can miss its events.
        while not stop.done():
            executor.spin_until_future_complete(stop, timeout_sec=1.0)


def is_running(process_id: int) -> bool:
    """Whether a process is alive. One that has died but not yet been waited for is not."""
    try:
        status = Path(f"/proc/{process_id}/stat").read_bytes()
    except OSError:
        return False
    return status.rpartition(b")")[2].split()[0] not in (b"Z", b"X")


def _stop_with_launcher(node: BaseNode, interrupted: threading.Event) -> None:
    """A launcher that is killed cannot stop its nodes."""

    def look() -> None:
        if not is_running(launcher):
            interrupted.set()

    if launcher := int(os.environ.get(LAUNCHER) or 0):
        node.every(_POLL, look)


def run_node(node_class: Callable[[], BaseNode]) -> None:
    """Run one node until it ends or is interrupted, and exit the process with its status."""
    announce_compilation(lambda text: print(text, file=sys.stderr, flush=True))
    status = 0
    with ExitStack() as cleanup:
        try:
            interrupted = cleanup.enter_context(deferred_interrupts())
            nodes = cleanup.enter_context(ros_context(None, lambda: status))
            nodes.append(node_class())
            _stop_with_launcher(nodes[0], interrupted)
            _prevent_pauses()
            spin(nodes, interrupted)
            status = nodes[0].exit_status or 0
        except RovError as error:
            print(f"error: {error}", file=sys.stderr)
            status = error.exit_status
    sys.exit(status)
