"""What an operator can ask of guidance: the `survey` action, and pause and resume."""

import math
from collections.abc import Callable
from functools import partial

import shapely
from geometry_msgs.msg import Polygon
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from rov_guidance.formats.outlines import local_outline
from rov_guidance.guidance.survey import Stage, Survey
from rov_guidance.nodes.background import BackgroundPlanner
from rov_interfaces.action import Survey as SurveyAction


def _corners(polygon: Polygon) -> list[tuple[float, float]]:
    return [(point.x, point.y) for point in polygon.points]


def _area_of(goal: SurveyAction.Goal) -> shapely.Polygon | None:
    if not goal.boundary.points:
        return None
    return local_outline(_corners(goal.boundary), [_corners(h) for h in goal.holes]).area.geoms[0]


class OperatorServices:
    """Serves the `survey` action, `survey/pause` and `survey/resume` for the guidance node."""

    def __init__(
        self,
        node: Node,
        survey: Survey,
        background: BackgroundPlanner,
        on_change: Callable[[], None],
    ) -> None:
        self._background = background
        self._node, self._survey, self._on_change = node, survey, on_change
        self._goal: tuple[ServerGoalHandle, Future] | None = None
        self._server = ActionServer(
            node, SurveyAction, "survey", self._execute, cancel_callback=self._accept_cancel
        )
        for name, act in (("pause", survey.pause), ("resume", survey.resume)):
            node.create_service(Trigger, f"survey/{name}", partial(self._trigger, act))

    def close(self) -> None:
        """Destroy the action server."""
        self._server.destroy()

    def report(self) -> None:
        """Give the goal its feedback, or end it if it is over. Call this regularly."""
        if not self._goal:
            return
        goal, survey = self._goal[0], self._survey
        if goal.is_cancel_requested:
            survey.drop_task()
            self._on_change()
            self._end(goal.canceled, "Cancelled; holding station.")
        elif not survey.running:
            self._end(goal.abort, survey.message)
        elif survey.stage is Stage.WAITING:
            self._end(goal.succeed, "The area was flown.", survey.task_coverage)
        else:
            goal.publish_feedback(
                SurveyAction.Feedback(stage=survey.doing, progress=survey.progress)
            )

    def _accept_cancel(self, _: ServerGoalHandle) -> CancelResponse:
        return CancelResponse.ACCEPT

    async def _execute(self, goal: ServerGoalHandle) -> SurveyAction.Result:
        # A rejection could not say why, so a goal that cannot be flown is aborted.
        try:
            area, planned = _area_of(goal.request), Future(executor=self._node.executor)
            self._background.run(partial(self._survey.plan_task, area), planned.set_result)
            self._survey.take_task((await planned).result())
        except ValueError as error:
            goal.abort()
            return SurveyAction.Result(message=str(error), coverage=math.nan)
        if self._goal:
            self._end(self._goal[0].abort, "A newer goal replaced this one.")
        self._goal = goal, (result := Future(executor=self._node.executor))
        self._on_change()
        return await result

    def _end(self, conclude: Callable[[], None], message: str, coverage: float = math.nan) -> None:
        if self._goal:
            conclude()
            self._goal[1].set_result(SurveyAction.Result(message=message, coverage=coverage))
            self._goal = None

    def _trigger(
        self, act: Callable[[], None], _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        response.success = self._survey.running
        if response.success:
            act()
            self._on_change()
        response.message = self._survey.doing if response.success else "The run is over."
        return response
