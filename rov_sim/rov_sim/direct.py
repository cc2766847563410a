"""The direct loop: the graph's laws and the plant in one compiled loop, with no middleware."""

import math
from typing import NamedTuple

import numpy as np

from rov_allocation import Allocator
from rov_allocation.drive import Drive, DriveState, command
from rov_common.arrays import Array
from rov_common.compiled import law
from rov_guidance.control.control import Controller, ControlState, control
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.guidance.legs import Legs
from rov_guidance.guidance.los import GuidanceState, Orders, Steering, guide
from rov_guidance.guidance.survey import Stage, Survey
from rov_guidance.navigation.estimator import Estimator, EstimatorState, new_estimator
from rov_guidance.navigation.settings import Navigation
from rov_sim.mission import Mission
from rov_sim.plant.dynamics import sense
from rov_sim.plant.engine import altitude_of
from rov_sim.plant.physics import Physics, advance, read_gauges
from rov_sim.plant.plant import Plant
from rov_sim.scoring.result import Result, blank_scoresheet, summarise
from rov_sim.scoring.score import Score, Scoresheet, score_sample
from rov_sim.sensors.estimation import believe
from rov_sim.sensors.sensors import Sensors, new_sensors
from rov_sim.sensors.sonar import Fan, fan_of, ping

# Ctrl-C waits for compiled code to return, so the loop hands back after this many physics steps.
_STEPS_PER_CALL = 20_000


class Loop(NamedTuple):
    physics: Physics
    fan: Fan
    sensors: Sensors
    estimator: Estimator
    is_perfect: bool  # if so, those two lie idle
    has_altimeter: bool
    steering: Steering
    controller: Controller
    sheet: Scoresheet
    command: Array
    period_ns: int
    steps_per_cycle: int
    cycles_per_ping: int


class LoopState(NamedTuple):
    belief: EstimatorState = EstimatorState()
    cycle: int = -1  # the last one whose odometry has been answered
    clear: bool = True  # of any mishap
    control: ControlState = ControlState()
    drive: DriveState = DriveState()
    score: Score = Score()


@law
def _run_until(
    loop: Loop,
    drive: Drive,
    legs: Legs,
    orders: Orders,
    guidance: GuidanceState,
    state: LoopState,
    last_cycle: int,
) -> tuple[GuidanceState, LoopState]:
    """Run control cycles up to `last_cycle`, until guidance arrives, or until a mishap."""
    belief, cycle, clear, controlling, driving, score = state
    physics, fan, engine = loop.physics, loop.fan, loop.physics.engine
    while cycle < last_cycle and clear and not guidance.has_arrived:
        cycle += 1
        dt = 0.0
        if cycle > 0:
            clear = advance(physics, loop.command, loop.steps_per_cycle)
            dt = loop.period_ns / 1e9
        motion, soundings = sense(engine), fan.soundings[:0]
        if loop.cycles_per_ping > 0 and cycle % loop.cycles_per_ping == 0:
            ping(engine, physics.walls, fan, motion)
            soundings = fan.soundings[:]
        believed, altitude = motion, math.nan
        if not loop.is_perfect:
            belief, believed, altitude = believe(
                loop.sensors, loop.estimator, belief, engine, cycle, motion
            )
        elif loop.has_altimeter:
            altitude = altitude_of(engine, motion.position)
        time, thrust = cycle * loop.period_ns / 1e9, physics.thrusters.thrust
        gauges = read_gauges(physics.tether.state, physics.battery.state)
        score = score_sample(loop.sheet, score, time, motion, believed, thrust, gauges, soundings)
        guidance, setpoint = guide(loop.steering, legs, orders, guidance, believed, altitude, dt)
        controlling, wrench = control(
            loop.controller, controlling, believed, setpoint, driving.achieved, dt
        )
        driving = command(drive, driving, wrench, loop.command)
    return guidance, LoopState(belief, cycle, clear, controlling, driving, score)


class Flight:
    """One run of a mission, advanced piece by piece."""

    def __init__(self, mission: Mission) -> None:
        self.mission = mission
        self.survey = Survey(mission)
        self.plant = plant = Plant.at_start_of(mission)
        self.allocator = Allocator(mission.vehicle, **mission.allocator.model_dump())
        self.sensors = new_sensors(
            mission.navigation or Navigation(), mission.control_period, mission.seed
        )
        self.estimator = new_estimator(self.sensors.suite, mission.start)
        self.state, self._timeline = LoopState(), mission.timeline
        self._before_infill: CoverageMap | None = None
        self._loop = Loop(
            physics=plant.physics,
            sensors=self.sensors,
            estimator=self.estimator,
            is_perfect=not mission.navigation,
            has_altimeter=mission.follows_altimeter,
            fan=fan_of(mission.sonar),
            steering=mission.steering,
            controller=mission.build_controller(),
            sheet=blank_scoresheet(mission, mission.timeout_seconds),
            command=np.zeros(len(mission.vehicle.thrusters)),
            period_ns=mission.period_ns,
            steps_per_cycle=mission.steps_per_cycle,
            cycles_per_ping=mission.cycles_per_ping,
        )

    @property
    def time(self) -> float:
        return self.state.score.time

    def advance(self, until: float = math.inf) -> None:
        """Fly towards a simulated time. It returns within a fraction of a second, maybe earlier."""
        mission, survey, cycle = self.mission, self.survey, self.state.cycle
        if self._timeline.changes_at(cycle + 1):
            self._suffer(cycle + 1)
        last = min(
            self._timeline.next_change(cycle + 1) - 1,
            until / mission.control_period,
            cycle + _STEPS_PER_CALL // mission.steps_per_cycle,
            max(np.ceil(survey.timeout * 1e9 / mission.period_ns - 1e-6), cycle + 1),
        )
        guided = (survey.legs, survey.orders, survey.state)
        guidance, self.state = _run_until(
            self._loop, self.allocator.drive, *guided, self.state, int(last)
        )
        if not self.state.clear:
            survey.end(*self.plant.failure())
        survey.update(guidance, self.time)
        if survey.running and survey.stage is Stage.ASSESSING:
            self._assess()

    def _suffer(self, cycle: int) -> None:
        damage, allocator = self._timeline.damage(cycle), self.allocator
        self.plant.apply_faults(damage)
        self.sensors.silent[:] = damage.silent
        for index in np.flatnonzero(damage.health != allocator.health):
            allocator.set_health(allocator.names[index], damage.health[index])

    def _assess(self) -> None:
        """Infill is planned from what the vehicle believes that it has seen."""
        mission, sheet, score = self.mission, self._loop.sheet, self.state.score
        believed = true = mission.coverage_map(sheet.grid, score.sweep)
        if mission.navigation:
            believed = mission.coverage_map(sheet.believed_grid, score.believed_sweep)
        self.survey.assess(self.survey.plan_infill(believed))
        if self.survey.stage is Stage.INFILLING:
            self._before_infill = self._before_infill or true

    def result(self) -> Result:
        sheet, score, survey = self._loop.sheet, self.state.score, self.survey
        return summarise(self.mission, sheet, score, survey, survey.plan, self._before_infill)


def fly(mission: Mission) -> Result:
    """Fly a mission to its outcome."""
    flight = Flight(mission)
    while flight.survey.running:
        flight.advance()
    return flight.result()
