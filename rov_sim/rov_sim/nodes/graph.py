"""Every node of a survey in one process, with no launcher."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import Any, Self

from rov_allocation.nodes.allocator import AllocatorNode
from rov_common.nodes.process import ros_context, spin
from rov_guidance.nodes.controller import ControllerNode
from rov_guidance.nodes.coverage import CoverageNode
from rov_guidance.nodes.estimator import EstimatorNode
from rov_guidance.nodes.guidance import GuidanceNode
from rov_sim.namespace import claim_namespace
from rov_sim.nodes.recorder import RecorderNode
from rov_sim.nodes.simulator import SimulatorNode
from rov_sim.scoring.result import Result


class Graph(ExitStack):
    """A survey's nodes for the length of a `with` block. They talk over DDS, as they do apart."""

    def __init__(
        self, mission: str, overrides: Sequence[str], out: Path | None, simulator: dict[str, Any]
    ) -> None:
        super().__init__()
        self._shared = {"mission": mission, "overrides": [*overrides, ""], "simulated": True}
        self._out, self._simulator = str(out or ""), simulator

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            claim = claim_namespace("")
            self.namespace = "" if claim else f"survey_{os.getpid()}"
            if claim:
                stack.enter_context(claim)
            arguments = ["--ros-args", "--log-level", "warn", "-r", f"__ns:=/{self.namespace}"]
            self._nodes = nodes = stack.enter_context(ros_context(arguments, self._exit_status))

            shared = self._shared
            self._recorder = RecorderNode(**shared, out=self._out, exit_when_done=True)
            nodes.append(self._recorder)
            self._guidance = GuidanceNode(**shared)
            nodes.append(self._guidance)
            nodes.extend(node(**shared) for node in (ControllerNode, AllocatorNode, CoverageNode))
            if self._guidance.settings.navigation:
                nodes.append(EstimatorNode(**shared))
            nodes.append(SimulatorNode(**shared, **self._simulator))
            self.push(stack.pop_all())
        return self

    def _exit_status(self) -> int:
        return 0 if self._recorder.exit_status == 0 else 1

    @property
    def folder(self) -> Path:
        """The run folder that the recorder writes."""
        return self._recorder.folder

    @property
    def time(self) -> float:
        """Simulated seconds that guidance has reached."""
        return self._guidance.elapsed

    def fly(self, interrupted: Event, show_progress: Callable[[float], None]) -> None:
        """Spin until the recorder has written the run folder."""
        spin(self._nodes, interrupted, lambda: show_progress(self._guidance.survey.progress))

    def result(self) -> Result:
        """The recorder's result of the run so far."""
        return self._recorder.result()
