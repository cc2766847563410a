"""A mission to step from Python, under the built-in controller or under your own."""

import math
from dataclasses import replace
from numbers import Integral
from typing import NamedTuple, NoReturn

import numpy as np
import shapely
from numpy.typing import ArrayLike

from rov_common.arrays import Array
from rov_common.errors import InputError, RovError
from rov_common.outcome import Outcome
from rov_common.pointers import Pinned, bind
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.guidance.los import Setpoint
from rov_guidance.guidance.survey import Stage, Survey
from rov_guidance.navigation.estimator import new_estimator
from rov_sim.cycle import Cycle, Observers, Totals
from rov_sim.loop import (
    BUILT_IN,
    EVENT,
    ORIENTATION,
    POSITION,
    REFUSED,
    SPIN,
    THRUST,
    VELOCITY,
    WRENCH,
    Loop,
    LoopState,
    run_cycles,
)
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario
from rov_sim.scoring.flight import Flight
from rov_sim.scoring.result import Result, summarise
from rov_sim.scoring.score import Score
from rov_sim.scoring.track import blank_scoresheet

# Ctrl-C waits for compiled code to return, so the loop hands back after this many physics steps.
_STEPS_PER_CALL = 20_000
_LATER_GAPS = 0.015  # of their ground, that dives still to come are expected to miss


class Observation(NamedTuple):
    """What the vehicle believes at one control cycle, and what guidance asks of it."""

    time: float  # s from the start
    position: Array  # (3,), m: east, north and up
    orientation: Array  # (4,): the quaternion w, x, y, z that turns the body into the world
    velocity: Array  # (3,), m/s over the ground: forward, left and up
    spin: Array  # (3,), rad/s about the forward, left and up axes
    setpoint: Setpoint
    altitude: float  # m above the bed; NaN unless the mission measures it


class Simulation:
    """One mission, run as often as you like. It is planned once, and starts reset.

    Several dives are flown in turn. Its `time` skips that between them, which the track keeps.

    Attributes:
        scenario: The mission's stages, such as its site, plan and tuning.
        survey: The state machine of the present dive, with its stage, progress and outcome.
        cycle: The plant and the sensors of the present dive.
    """

    def __init__(self, mission: Mission | Scenario, infill: bool = True) -> None:
        """With `infill` false it flies only what `rov plan` exports, whatever gaps that leaves."""
        self.scenario = (Scenario(mission) if isinstance(mission, Mission) else mission).flyable()
        self._time, self._has_infill = 0.0, infill
        self._start(self.scenario.mission.seed)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled; make another from its scenario")

    @property
    def done(self) -> bool:
        """Whether the run has an outcome."""
        return not self.survey.running

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._time

    @property
    def state(self) -> LoopState:
        """A copy of the loop's state, which has the true motion and the score so far."""
        return self._state.get()

    def reset(self, seed: int | None = None) -> Observation:
        """Start again, with this seed for every random draw; by default with the mission's."""
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"seed: should be a whole number, 0 or more, not {seed!r}")
        seed = self.scenario.mission.seed if seed is None else int(seed)
        if seed != self._seed or self._time > 0 or self.done:
            self._start(seed)
        return self._run(BUILT_IN, 0)

    def step(self, wrench: ArrayLike | None = None, thrust: ArrayLike | None = None) -> Observation:
        """Advance one control period. With no argument, the built-in controller acts.

        Args:
            wrench: Six numbers for the allocator: N and N m, forward-left-up.
            thrust: In place of a wrench, the newtons for each thruster, in the vehicle's order.
        """
        if not self.survey.running:
            raise RovError(f"The run has ended as {self.survey.outcome}; call reset() for another.")
        if wrench is None:
            return self._run(BUILT_IN, 1) if thrust is None else self._request(THRUST, thrust)
        if thrust is not None:
            raise InputError("step: give a wrench or thrusts, and not both")
        return self._request(WRENCH, wrench)

    def advance(self, until: float = math.inf) -> None:
        """Fly under the built-in controller towards a simulated time, in s.

        It returns within a fraction of a second, and so perhaps before it gets there.
        """
        mission = self.scenario.mission
        due = (until - self._time) / mission.control_period + 1e-6
        cycles = int(min(due, _STEPS_PER_CALL // mission.steps_per_cycle))
        if cycles > 0 and not self.done:
            self._time = self._time_before + self._run_cycles(BUILT_IN, cycles)[1]
            self._update_survey()

    def result(self) -> Result:
        """The summary, track and coverage so far. The run can go on afterwards, unaffected."""
        mission = self.scenario.resolved.unchecked_copy(seed=self._seed)
        flights = [*self._flights, self._flight()]
        return summarise(self.scenario, mission, flights, self._without_infill(flights[-1].score))

    def _without_infill(self, score: Score) -> CoverageMap | None:
        """The coverage so far, less what any dive has gained since it began its infill."""
        before = self._before_infill
        for old, new in reversed(self._infills):
            before = before or self._coverage(score)
            before = replace(
                before, values=np.where(new.values > old.values, old.values, before.values)
            )
        return before

    def _flight(self) -> Flight:
        run = self.observers.sheet, self.state.totals.score, self.survey, self.survey.plan
        return Flight(self._dive, *run, self._distance_before)

    def _coverage(self, score: Score) -> CoverageMap:
        return self.scenario.swath.coverage_map(self.observers.sheet.grid, score.sweep)

    def _start(self, seed: int) -> None:
        self._seed, self._time_before = seed, 0.0
        self._flights: list[Flight] = []
        #: The coverage before and after the infill of each earlier dive that had any.
        self._infills: list[tuple[CoverageMap, CoverageMap]] = []
        self._start_dive(self.scenario.of_dive(0), Score())

    def _next_dive(self, flight: Flight) -> None:
        """It starts as planned, unless the last one has taken up all the time on the surface."""
        score, index = flight.score, len(self._flights) + 1
        if self._before_infill:
            after = self._coverage(score)
            own = after.mask_of(self._dive.plan.area)  # a later dive will see the rest anyway
            self._infills.append((self._before_infill, after.within(own)))
        self._flights.append(flight)
        self._time_before += score.time
        start = max(self.scenario.job.dives[index].start, self._dive.plan.start + score.time)
        grid = flight.sheet.grid
        sweeps = score.sweep.after_a_gap(grid), score.believed_sweep.after_a_gap(grid)
        self._start_dive(
            self.scenario.of_dive(index, start), Score(sweep=sweeps[0], believed_sweep=sweeps[1])
        )

    def _spare(self, score: Score) -> float:
        """The m² that the other dives need not cover, and that are left for the next to miss."""
        job, index = self.scenario.job, len(self._flights)
        free = 1 - (self.scenario.mission.requirements.coverage or 1.0)
        if len(job.dives) == 1 or not free:
            return 0.0
        later = sum(dive.area.area for dive in job.dives[index + 1 :])
        missed = _LATER_GAPS * later
        missed += (job.area - shapely.union_all([each.area for each in job.dives])).area
        if self._flights:
            done = self._believed(score)
            done = done.within(done.mask_of(shapely.union_all([d.area for d in job.dives[:index]])))
            missed += (1 - done.share) * done.area
        return float(free * (job.area.area - job.dives[index].area.area) - missed)

    def _believed(self, score: Score) -> CoverageMap:
        if not self.scenario.mission.navigation:
            return self._coverage(score)
        return self.scenario.swath.coverage_map(
            self.observers.sheet.believed_grid, score.believed_sweep
        )

    def _start_dive(self, scenario: Scenario, score: Score) -> None:
        self._dive, self._distance_before = scenario, score.sweep.distance
        self.survey = Survey(scenario, infill=self._has_infill, spare=self._spare(score))
        self.cycle = Cycle(scenario, self._seed, scenario.timeout)
        self._allocator, rig = scenario.build_allocator(), self.cycle.rig
        self._before_infill: CoverageMap | None = None
        sheet = blank_scoresheet(scenario, scenario.timeout)
        if self._flights:
            last = self._flights[-1].sheet
            sheet = sheet._replace(grid=last.grid, believed_grid=last.believed_grid)
        self.observers = Observers(new_estimator(rig.sensors.suite, scenario.route.start), sheet)
        self._parameters = loop = Loop(
            rig=rig,
            observers=self.observers,
            steering=scenario.route.steering,
            controller=scenario.tuning.controller(),
            drive=self._allocator.drive,
            legs=self.survey.legs,
            orders=self.survey.orders,
            request=np.zeros(max(len(rig.thrust), 6)),
            seen=np.zeros(SPIN.stop),
        )
        self._requests = {WRENCH: loop.request[:6], THRUST: loop.request[: len(rig.thrust)]}
        self._seen, self._loop, self._state = (
            loop.seen,
            Pinned(loop),
            Pinned(LoopState(totals=Totals(score=score))),
        )
        self._run_cycles = bind(run_cycles, self._loop, self._state, integers=2)
        self._run(THRUST, 1)  # takes no step, and observes the start

    def _request(self, source: int, given: ArrayLike) -> Observation:
        target = self._requests[source]
        try:
            values = np.asarray(given, float)
        except (TypeError, ValueError):
            raise self._refusal(source) from None
        if values.shape != target.shape:
            raise self._refusal(source)
        target[:] = values
        return self._run(source, 1)

    def _refusal(self, source: int) -> InputError:
        self._parameters.request[:] = 0.0
        if source == WRENCH:
            return InputError("wrench: expected six finite numbers")
        count = len(self._requests[THRUST])
        return InputError(f"thrust: expected {count} finite numbers, one for each thruster")

    def _run(self, source: int, cycles: int) -> Observation:
        ending, time, altitude, setpoint = self._run_cycles(source, cycles)
        self._time = time = self._time_before + time
        if ending == EVENT:
            survey = self.survey
            self._update_survey()
            if self.survey is not survey:
                return self._run(BUILT_IN, 0)
        elif ending == REFUSED:
            raise self._refusal(source)
        seen = self._seen.copy()
        motion = seen[POSITION], seen[ORIENTATION], seen[VELOCITY], seen[SPIN]
        return Observation(time, *motion, Setpoint._make(setpoint), altitude)

    def _update_survey(self) -> None:
        """Do what compiled code cannot: change the survey's stage, plan, and rebuild allocation."""
        state, survey = self.state, self.survey
        self.cycle.check(state.now, survey)
        charge = state.sensed.gauges.battery_left if self.scenario.mission.battery else math.nan
        survey.update(state.guidance, state.now.time, charge)
        if survey.running and survey.stage is Stage.ASSESSING:
            self._plan_infill(state.totals.score)
        news = self.cycle.health_news(state.now)
        for name, health in news.items():
            self._allocator.set_health(name, health)
        if survey.running and (news or survey.state is not state.guidance):
            course = {"legs": survey.legs, "orders": survey.orders, "drive": self._allocator.drive}
            self._loop.set(self._parameters._replace(**course))  # type: ignore[arg-type]
            self._state.set(state._replace(guidance=survey.state))
        has_next = len(self._flights) + 1 < len(self.scenario.job.dives)
        if (
            has_next
            and not survey.running
            and (flight := self._flight()).ending[0] is Outcome.COMPLETED
        ):
            self._next_dive(flight)

    def _plan_infill(self, score: Score) -> None:
        """Infill is planned from what the vehicle believes that it has seen."""
        self.survey.assess(self.survey.plan_infill(self._believed(score)))
        if self.survey.stage is Stage.INFILLING:
            self._before_infill = self._before_infill or self._coverage(score)
